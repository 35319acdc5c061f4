package io.gpext.reject;

import java.io.Serializable;

/**
 * Rows that a scan has seen.
 *
 * @param read good and bad rows alike, without headers and skipped lines
 * @param rejected the bad rows among them
 */
public record Counts(long read, long rejected) implements Serializable {
  public static final Counts ZERO = new Counts(0, 0);

  public Counts plus(Counts other) {
    return new Counts(read + other.read, rejected + other.rejected);
  }

  Counts minus(Counts other) {
    return new Counts(read - other.read, rejected - other.rejected);
  }
}
