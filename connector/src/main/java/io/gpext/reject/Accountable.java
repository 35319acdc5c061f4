package io.gpext.reject;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A reader whose rows a later step may still find bad. */
public interface Accountable {
  TaskRejects rejects();

  /** What the error log calls the source of the current rows. */
  String source();

  /** A row of the current batch with its place and its text as written, if it has those. */
  default Optional<BadRow> asWritten(int row, @Nullable String column, String fault) {
    return Optional.empty();
  }
}
