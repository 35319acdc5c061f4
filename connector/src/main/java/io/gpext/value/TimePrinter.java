package io.gpext.value;

import static io.gpext.value.Calendar.MICROS_PER_SECOND;
import static io.gpext.value.Calendar.SECONDS_PER_DAY;

import io.gpext.record.Bytes;
import java.time.LocalDate;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Dates and timestamps in ISO order, as PostgreSQL prints them. */
final class TimePrinter {
  private static final int REMEMBERED_DAYS = 1 << 13;

  /** Null for times without a zone. */
  private final @Nullable WallClock clock;

  private final boolean showsOffset;

  /** Pairs of words: the characters yyyy-mm-; then the day's number above the characters dd. */
  private final long[] dates = new long[2 * REMEMBERED_DAYS];

  TimePrinter(@Nullable ZoneId zone, boolean showsOffset) {
    this.showsOffset = showsOffset && zone != null;
    clock = zone == null ? null : new WallClock(zone, false);
  }

  void printDate(int day, TextBuffer out) {
    putEra(putDay(day, out), out);
  }

  void printTimestamp(long micros, TextBuffer out) {
    long second = Math.floorDiv(micros, MICROS_PER_SECOND);
    int offset = clock == null ? 0 : clock.offsetAtInstant(second);
    boolean beforeChrist = putDay((int) Math.floorDiv(second + offset, SECONDS_PER_DAY), out);
    out.put(' ');
    out.putWord(clockWord((int) Math.floorMod(second + offset, SECONDS_PER_DAY)), Long.BYTES);
    long fraction = Math.floorMod(micros, MICROS_PER_SECOND);
    if (fraction > 0) {
      long digits = Digits.spread(fraction * 100);
      out.put('.');
      out.putWord(digits | Digits.ZEROS, Long.BYTES - (Long.numberOfLeadingZeros(digits) >>> 3));
    }
    if (showsOffset) {
      out.put(offset < 0 ? '-' : '+');
      out.putWord(clockWord(Math.abs(offset)), offset % 3600 == 0 ? 2 : offset % 60 == 0 ? 5 : 8);
    }
    putEra(beforeChrist, out);
  }

  /** Returns whether the day is before the year 1. */
  private boolean putDay(int day, TextBuffer out) {
    int slot = 2 * (day & (REMEMBERED_DAYS - 1));
    if (dates[slot + 1] >> Short.SIZE != day || dates[slot] == 0) {
      return putNewDay(day, slot, out);
    }
    out.putWord(dates[slot], Long.BYTES);
    out.putWord(dates[slot + 1], Short.BYTES);
    return false;
  }

  private boolean putNewDay(int day, int slot, TextBuffer out) {
    LocalDate date = LocalDate.ofEpochDay(DateFields.checkRange(day));
    int year = date.getYear();
    int start = out.length();
    out.putDigits(year < 1 ? 1 - year : year, 4);
    out.put('-');
    out.putDigits(date.getMonthValue(), 2);
    out.put('-');
    out.putDigits(date.getDayOfMonth(), 2);
    if (year >= 1 && year <= 9999) {
      dates[slot] = Bytes.word(out.bytes(), start);
      dates[slot + 1] = ((long) day << Short.SIZE) | (Bytes.word(out.bytes(), start + 2) >>> 48);
    }
    return year < 1;
  }

  /** The characters hh:mm:ss. */
  private static long clockWord(int second) {
    long number = second / 3600 * 1_000_000L + second / 60 % 60 * 1000L + second % 60;
    return Digits.spread(number) + Calendar.TIME_SHAPE;
  }

  private static void putEra(boolean beforeChrist, TextBuffer out) {
    if (beforeChrist) {
      out.put(" BC");
    }
  }
}
