package io.gpext.spark;

import java.io.FileNotFoundException;
import java.net.URI;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * Spark's writers take a path, but a staged file may be an upload that has none. This stand-in for
 * a file system hands such a writer an open stream.
 */
public final class LentStreams extends RawLocalFileSystem {
  private static final String SCHEME = "gpext-stream";
  private static final Map<String, FSDataOutputStream> LENT = new ConcurrentHashMap<>();

  static void install(Configuration configuration) {
    configuration.set("fs." + SCHEME + ".impl", LentStreams.class.getName());
    configuration.setBoolean("fs." + SCHEME + ".impl.disable.cache", true);
  }

  /** Calls {@code opener} with a path that, when created, gives the stream. */
  static <T> T lend(FSDataOutputStream stream, Function<String, T> opener) {
    String name = UUID.randomUUID().toString();
    LENT.put(name, stream);
    try {
      return opener.apply(SCHEME + ":///" + name);
    } finally {
      LENT.remove(name);
    }
  }

  @Override
  public URI getUri() {
    return URI.create(SCHEME + ":///");
  }

  @Override
  public FSDataOutputStream create(
      Path path, boolean overwrite, int buffer, short replicas, long block, Progressable progress) {
    return Objects.requireNonNull(LENT.get(path.getName()), "The stream is no longer lent");
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int buffer,
      short replicas,
      long block,
      Progressable progress) {
    return create(path, overwrite, buffer, replicas, block, progress);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws FileNotFoundException {
    throw new FileNotFoundException(path.toString());
  }
}
