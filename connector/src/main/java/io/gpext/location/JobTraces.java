package io.gpext.location;

import org.apache.hadoop.fs.Path;

/** What a writing job keeps in its target directory. Readers skip these names, as hidden. */
public final class JobTraces {
  /** Starts the name of a job's staging directory, and of its flag. */
  public static final String PREFIX = "_gpext-";

  /** Ends the name of a job's flag, which exists while the directory is neither old nor new. */
  public static final String PUBLISHING = ".publishing";

  private JobTraces() {}

  public static boolean isTrace(Path path) {
    return path.getName().startsWith(PREFIX) && path.getName().indexOf('=') < 0;
  }

  public static boolean isFlag(Path path) {
    return isTrace(path) && path.getName().endsWith(PUBLISHING);
  }
}
