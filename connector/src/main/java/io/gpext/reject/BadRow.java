package io.gpext.reject;

import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A row with a fault in its data. Only these count as rejects.
 *
 * @param line may take time, so it is asked for as late as possible
 * @param rawText the record as written, if it could be decoded
 * @param rawBytes the record as written, if its bytes matter
 * @param hint the option that seems to be wrong, as a sentence; empty if none does
 */
public record BadRow(
    String source,
    LongSupplier line,
    long offset,
    @Nullable String column,
    String fault,
    @Nullable String rawText,
    byte @Nullable [] rawBytes,
    Supplier<String> hint) {

  /** For a row of a database, whose line is its number in its partition. */
  public static final long NO_OFFSET = -1;

  private static final long OVERHEAD = 300;

  /** Place, cause and hint. */
  String describe(boolean withLine) {
    String place =
        withLine ? "line " + line.getAsLong() + " (byte " + offset + ")" : "byte " + offset;
    return (source
            + ", "
            + (offset == NO_OFFSET ? "row " + line.getAsLong() : place)
            + ": "
            + fault
            + ". "
            + hint.get())
        .strip();
  }

  /** About how much memory the row takes. */
  long weight() {
    return OVERHEAD
        + (rawText == null ? 0 : rawText.length())
        + (rawBytes == null ? 0 : rawBytes.length);
  }
}
