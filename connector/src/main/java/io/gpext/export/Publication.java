package io.gpext.export;

import io.gpext.location.Parallel;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/**
 * Carries out a journal, while its job holds the target. Until the job is committed it can be
 * undone, and afterwards it can only be finished. Both can be repeated after any failure.
 */
record Publication(Staging staging, Journal journal) {
  private static final String COMMITTED = "_committed";

  /** Does all that can be undone, and commits. */
  void begin() throws IOException {
    journal.write(staging);
    removeMarker();
    if (!staging.isIrreversible(journal)) {
      Parallel.forEach(
          oldNumbers(), number -> staging.setAside(journal.oldFiles().get(number), number));
      Parallel.forEach(journal.newFiles(), staging::reveal);
    }
    staging.touch(staging.inDirectory(COMMITTED));
  }

  /** Finishes a committed job or undoes any other, and returns whether it was committed. */
  boolean settle() throws IOException {
    boolean committed = staging.fileSystem.exists(staging.inDirectory(COMMITTED));
    if (committed) {
      finish();
    } else {
      undo();
    }
    return committed;
  }

  private void finish() throws IOException {
    staging.finish(journal);
    removeEmptyDirectories(journal.oldFiles().stream());
    if (!journal.marker().isEmpty()) {
      staging.touch(staging.inTarget(journal.marker()));
    }
  }

  private void undo() throws IOException {
    if (!staging.isIrreversible(journal)) {
      Parallel.forEach(journal.newFiles(), staging::conceal);
      removeEmptyDirectories(journal.newFiles().stream().map(StagedFile::path));
      Parallel.forEach(
          oldNumbers(), number -> staging.bringBack(journal.oldFiles().get(number), number));
    }
    if (journal.hadMarker()) {
      staging.touch(staging.inTarget(journal.marker()));
    }
  }

  private void removeMarker() throws IOException {
    if (journal.hadMarker()) {
      staging.delete(staging.inTarget(journal.marker()), false);
    }
  }

  private List<Integer> oldNumbers() {
    return IntStream.range(0, journal.oldFiles().size()).boxed().toList();
  }

  /** Among those that held these files, deepest first. */
  private void removeEmptyDirectories(Stream<String> files) throws IOException {
    List<String> directories =
        files.flatMap(TargetFiles::parentsOf).distinct().sorted(Comparator.reverseOrder()).toList();
    for (String name : directories) {
      Path directory = staging.inTarget(name);
      if (staging.fileSystem.exists(directory)
          && staging.fileSystem.listStatus(directory).length == 0) {
        staging.delete(directory, false);
      }
    }
  }
}
