package io.gpext.value;

import static io.gpext.value.Calendar.MICROS_PER_SECOND;
import static io.gpext.value.Calendar.SECONDS_PER_DAY;

import java.time.LocalDate;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Dates and timestamps in ISO order, as PostgreSQL prints them. */
final class TimePrinter {
  private static final int REMEMBERED_DAYS = 1 << 13;

  /** Null for times without a zone. */
  private final @Nullable WallClock clock;

  /** A day's number in the high half; its year, month and day as digits in the low half. */
  private final long[] dates = new long[REMEMBERED_DAYS];

  TimePrinter(@Nullable ZoneId zone) {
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
    if (clock != null) {
      out.put(offset < 0 ? '-' : '+');
      out.putWord(clockWord(Math.abs(offset)), offset % 3600 == 0 ? 2 : offset % 60 == 0 ? 5 : 8);
    }
    putEra(beforeChrist, out);
  }

  /** Returns whether the day is before the year 1. */
  private boolean putDay(int day, TextBuffer out) {
    int slot = day & (REMEMBERED_DAYS - 1);
    if (dates[slot] >> Integer.SIZE != day || dates[slot] == 0) {
      LocalDate date = LocalDate.ofEpochDay(DateFields.checkRange(day));
      int monthAndDay = date.getMonthValue() * 100 + date.getDayOfMonth();
      if (date.getYear() < 1 || date.getYear() > 9999) {
        out.putDigits(date.getYear() < 1 ? 1 - date.getYear() : date.getYear(), 4);
        putMonthAndDay(Digits.spread(monthAndDay) | Digits.ZEROS, out);
        return date.getYear() < 1;
      }
      dates[slot] = ((long) day << Integer.SIZE) | (date.getYear() * 10_000L + monthAndDay);
    }
    long digits = Digits.spread(dates[slot] & 0xFFFFFFFFL) | Digits.ZEROS;
    out.putWord(digits, 4);
    putMonthAndDay(digits, out);
    return false;
  }

  /** Takes the last four of eight digits. */
  private static void putMonthAndDay(long digits, TextBuffer out) {
    long month = (digits >>> 32) & 0xFFFF;
    out.putWord('-' | (month << 8) | ((long) '-' << 24) | ((digits >>> 48) << 32), 6);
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
