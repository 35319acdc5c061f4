package io.gpext.export;

import io.gpext.location.JobTraces;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Clears up after dead jobs without writing anything new. */
public final class Recovery {
  private Recovery() {}

  /** Finishes or undoes each dead job in a directory, and says what it found. */
  public static List<String> run(FileSystem fileSystem, Path target) throws IOException {
    if (!fileSystem.getFileStatus(target).isDirectory()) {
      throw new IOException(target + " is not a directory");
    }
    Tenancy tenancy = new Tenancy(Staging.of(fileSystem, target, JobId.next()));
    try {
      List<String> findings = new ArrayList<>(tenancy.takeTurn());
      tenancy
          .others()
          .forEach(other -> findings.add("Left " + other + ", whose job may be running"));
      return findings;
    } finally {
      tenancy.leave(List.of());
    }
  }

  static boolean isNeeded(FileSystem fileSystem, Path target) throws IOException {
    return fileSystem.exists(target) && fileSystem.listStatus(target, JobTraces::isFlag).length > 0;
  }
}
