package io.gpext.export;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Staging where a rename is atomic and cheap, as on HDFS and local disks. */
final class RenameStaging extends Staging {
  private static final int BUFFER = 64 * 1024;

  RenameStaging(FileSystem fileSystem, Path target, JobId job) {
    super(fileSystem, target, job);
  }

  @Override
  Pending create(String path, String staged) throws IOException {
    Path file = inDirectory(staged);
    // Not recursive, so that a task which outlives its job cannot bring the directory back.
    OutputStream stream =
        fileSystem.createNonRecursive(
            file,
            false,
            BUFFER,
            fileSystem.getDefaultReplication(file),
            fileSystem.getDefaultBlockSize(file),
            null);
    return new Pending() {
      @Override
      public OutputStream stream() {
        return stream;
      }

      @Override
      public StagedFile staged() {
        return new StagedFile(path, staged, List.of());
      }

      @Override
      public void discard() throws IOException {
        try (stream) {
          delete(file, false);
        }
      }
    };
  }

  @Override
  void discard(StagedFile file) throws IOException {
    delete(inDirectory(file.staged()), false);
  }

  @Override
  void setAside(String path, int number) throws IOException {
    move(inTarget(path), aside(number));
  }

  @Override
  void bringBack(String path, int number) throws IOException {
    if (fileSystem.exists(aside(number))) {
      move(aside(number), inTarget(path));
    }
  }

  @Override
  void reveal(StagedFile file) throws IOException {
    move(inDirectory(file.staged()), inTarget(file.path()));
  }

  /** While the staged file is there, one of that name in the target is somebody else's. */
  @Override
  void conceal(StagedFile file) throws IOException {
    if (!fileSystem.exists(inDirectory(file.staged()))
        && fileSystem.exists(inTarget(file.path()))) {
      move(inTarget(file.path()), inDirectory(file.staged()));
    }
  }

  @Override
  boolean isIrreversible(Journal journal) {
    return false;
  }

  /** The old files go with the job's directory. */
  @Override
  void finish(Journal journal) {}

  private Path aside(int number) {
    return inDirectory("_old-" + number);
  }

  private void move(Path from, Path to) throws IOException {
    fileSystem.mkdirs(to.getParent());
    if (!fileSystem.rename(from, to)) {
      throw new IOException("Cannot rename " + from + " to " + to);
    }
  }
}
