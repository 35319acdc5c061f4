package io.gpext.location;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local file system without Hadoop's .crc files, and without a process started per file. */
final class LocalDisk extends RawLocalFileSystem {
  /** Hadoop would run chmod for each new file. The process's umask applies instead. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
