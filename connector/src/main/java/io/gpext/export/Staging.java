package io.gpext.export;

import io.gpext.location.JobTraces;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** One job's private place within the target, and how files get from there into view. */
abstract sealed class Staging permits RenameStaging, UploadStaging {
  final FileSystem fileSystem;
  final Path target;
  final JobId job;

  /** Every name in it starts with an underscore, so that even a glob finds nothing to read. */
  final Path directory;

  Staging(FileSystem fileSystem, Path target, JobId job) {
    this.fileSystem = fileSystem;
    this.target = target;
    this.job = job;
    directory = new Path(target, job.traceName());
  }

  static Staging of(FileSystem fileSystem, Path target, JobId job) {
    return "s3a".equals(fileSystem.getUri().getScheme())
        ? new UploadStaging(fileSystem, target, job)
        : new RenameStaging(fileSystem, target, job);
  }

  /** A file being staged. */
  interface Pending {
    OutputStream stream();

    /** Call it once the stream is closed. */
    StagedFile staged();

    /** Drops the file, complete or not. */
    void discard() throws IOException;
  }

  abstract Pending create(String path, String staged) throws IOException;

  abstract void discard(StagedFile file) throws IOException;

  /** Hides an old file, if the file system can do that and take it back. */
  abstract void setAside(String path, int number) throws IOException;

  /** Undoes {@link #setAside}, if it was done. */
  abstract void bringBack(String path, int number) throws IOException;

  /** Makes a file visible. */
  abstract void reveal(StagedFile file) throws IOException;

  /** Undoes {@link #reveal}, if it was done. */
  abstract void conceal(StagedFile file) throws IOException;

  /** Whether the job's first change to the target is already one that cannot be taken back. */
  abstract boolean isIrreversible(Journal journal);

  /** Does what cannot be taken back, such as deleting old files. It can be repeated. */
  abstract void finish(Journal journal) throws IOException;

  /** Removes the job's directory, and all that was staged except {@code published}. */
  void clear(List<StagedFile> published) throws IOException {
    // A task that has not yet noticed the job's end may add a file during the first try.
    if (!fileSystem.delete(directory, true) && fileSystem.exists(directory)) {
      delete(directory, true);
    }
  }

  /** Exists, and is renewed, for as long as the job runs. */
  Path heartbeat() {
    return inDirectory("_alive");
  }

  Path flag() {
    return new Path(target, job.traceName() + JobTraces.PUBLISHING);
  }

  /** Unlike Path's own constructor, this copes with a colon in a name. */
  Path inTarget(String path) {
    return new Path(target, "./" + path);
  }

  Path inDirectory(String name) {
    return new Path(directory, name);
  }

  void touch(Path file) throws IOException {
    fileSystem.create(file, true).close();
  }

  /** Hadoop reports many failures only by returning false. */
  void delete(Path path, boolean recursive) throws IOException {
    if (!fileSystem.delete(path, recursive) && fileSystem.exists(path)) {
      throw new IOException("Cannot delete " + path);
    }
  }
}
