package io.gpext.value;

import io.gpext.error.Messages;
import org.jspecify.annotations.Nullable;

/**
 * Text that a column's type cannot hold. It is an expected outcome of reading, thrown once per bad
 * row, so it carries no stack trace.
 */
public final class BadValue extends RuntimeException {
  /** The fault completes a sentence that starts with the value, as in "is not an integer". */
  public BadValue(String fault) {
    super(fault, null, false, false);
  }

  /** The whole sentence, for a value that may be NULL. */
  public String describe(String column, @Nullable String value) {
    return "column "
        + column
        + ": "
        + (value == null ? "the value" : Messages.quote(value))
        + " "
        + getMessage();
  }

  static BadValue outOfRange(String type) {
    return new BadValue("is out of range for " + type);
  }
}
