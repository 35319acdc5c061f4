package io.gpext.reject;

/**
 * What is known of a scan before it runs.
 *
 * @param mostGoodRows a sure bound, by which a limit on the share of bad rows can fail early
 */
public record ScanSize(int partitions, long mostGoodRows) {
  /** More than any scan has, yet safe to multiply by a percentage. */
  public static final long UNBOUNDED = Long.MAX_VALUE / 1000;
}
