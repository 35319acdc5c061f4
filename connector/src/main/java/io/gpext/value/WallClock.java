package io.gpext.value;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Arrays;

/** A zone's offsets. Most days have just one, which is looked up once and remembered. */
final class WallClock {
  private static final int REMEMBERED_DAYS = 1 << 13;
  private static final int CHANGES = Integer.MIN_VALUE;

  private final ZoneRules rules;
  private final boolean takesLaterOfTwo;
  private final long[] days;
  private final int[] offsets;

  /** A time that is skipped takes the offset before the change; one that repeats takes either. */
  WallClock(ZoneId zone, boolean takesLaterOfTwo) {
    this.takesLaterOfTwo = takesLaterOfTwo;
    rules = zone.getRules();
    days = new long[rules.isFixedOffset() ? 1 : REMEMBERED_DAYS];
    offsets = new int[days.length];
    Arrays.fill(days, Long.MIN_VALUE);
  }

  /** The offset in seconds at a time on the wall clock, given as if that were UTC. */
  int offsetAtLocal(long localSecond) {
    int offset = offsetAround(localSecond);
    if (offset != CHANGES) {
      return offset;
    }
    LocalDateTime local = LocalDateTime.ofEpochSecond(localSecond, 0, ZoneOffset.UTC);
    ZoneOffsetTransition change = rules.getTransition(local);
    boolean later = change != null && change.isOverlap() && takesLaterOfTwo;
    return (later ? change.getOffsetAfter() : rules.getOffset(local)).getTotalSeconds();
  }

  int offsetAtInstant(long second) {
    int offset = offsetAround(second);
    return offset != CHANGES
        ? offset
        : rules.getOffset(Instant.ofEpochSecond(second)).getTotalSeconds();
  }

  /** The offset that holds from a day before to a day after, or {@link #CHANGES}. */
  private int offsetAround(long second) {
    long day = days.length == 1 ? 0 : Math.floorDiv(second, Calendar.SECONDS_PER_DAY);
    int slot = (int) day & (days.length - 1);
    if (days[slot] != day) {
      Instant from = LocalDate.ofEpochDay(day - 1).atStartOfDay().toInstant(ZoneOffset.UTC);
      ZoneOffsetTransition next = rules.nextTransition(from);
      boolean steady = next == null || next.toEpochSecond() > (day + 2) * Calendar.SECONDS_PER_DAY;
      days[slot] = day;
      offsets[slot] = steady ? rules.getOffset(from).getTotalSeconds() : CHANGES;
    }
    return offsets[slot];
  }
}
