package io.gpext.location;

import io.gpext.error.GpextException;
import io.gpext.option.Options;
import io.gpext.spark.HadoopSettings;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.sql.SparkSession;

/** Opens Hadoop file systems with one table's settings, on the driver and in tasks. */
public final class Storage implements Serializable {
  /**
   * Hadoop's own cache goes by host alone, which would hand one table's credentials to the next.
   */
  private static final Map<Key, FileSystem> WITH_OWN_SETTINGS = new ConcurrentHashMap<>();

  private final HadoopSettings session;
  private final Map<String, String> own;

  private record Key(URI root, UserGroupInformation user, Map<String, String> settings) {}

  public Storage(SparkSession spark, Options options) {
    session = new HadoopSettings(spark);
    own = options.under(LocationOptions.HADOOP_PREFIX);
  }

  /** Readies the storage to be sent to tasks. */
  public Storage shared() {
    session.share();
    return this;
  }

  /** The absolute path for a location as a user wrote it. */
  public Path resolve(String location) {
    try {
      Path path = new Path(location);
      return fileSystem(path).makeQualified(path);
    } catch (IOException | IllegalArgumentException e) {
      throw new GpextException("Cannot reach " + location + ": " + e.getMessage(), e);
    }
  }

  public FileSystem fileSystem(Path path) throws IOException {
    FileSystem found = own.isEmpty() ? path.getFileSystem(session.configuration()) : open(path);
    if (found instanceof LocalFileSystem) {
      LocalDisk disk = new LocalDisk();
      disk.initialize(found.getUri(), found.getConf());
      return disk;
    }
    return found;
  }

  public Configuration configuration() {
    if (own.isEmpty()) {
      return session.configuration();
    }
    Configuration configuration = new Configuration(session.configuration());
    own.forEach(configuration::set);
    return configuration;
  }

  private FileSystem open(Path path) throws IOException {
    URI uri = path.toUri();
    URI root =
        uri.getScheme() == null ? FileSystem.getDefaultUri(configuration()) : uri.resolve("/");
    try {
      return WITH_OWN_SETTINGS.computeIfAbsent(
          new Key(root, UserGroupInformation.getCurrentUser(), own), this::create);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private FileSystem create(Key key) {
    try {
      return FileSystem.newInstance(key.root(), configuration());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
