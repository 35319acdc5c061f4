package io.gpext.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.gpext.record.Bytes;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.stream.IntStream;

/** Days since 1970 in the proleptic Gregorian calendar, and the ISO spelling of days and times. */
final class Calendar {
  static final long NONE = Long.MIN_VALUE;
  static final long MICROS_PER_SECOND = 1_000_000;
  static final long SECONDS_PER_DAY = 86_400;
  static final long MICROS_PER_DAY = SECONDS_PER_DAY * MICROS_PER_SECOND;
  static final int DATE_LENGTH = "yyyy-mm-dd".length();
  static final int TIME_LENGTH = "hh:mm:ss".length();

  private static final int FIRST_LISTED_YEAR = 1800;
  private static final int LISTED_YEARS = 400;

  /** The first day of each month in the years that nearly all dates fall into. */
  private static final int[] MONTH_STARTS =
      IntStream.rangeClosed(0, LISTED_YEARS * 12)
          .map(i -> (int) LocalDate.of(FIRST_LISTED_YEAR + i / 12, i % 12 + 1, 1).toEpochDay())
          .toArray();

  private static final long DATE_SHAPE = shape("0000-00-");
  private static final long DATE_SEPARATORS = 0xFF0000FF00000000L;
  static final long TIME_SHAPE = shape("00:00:00");
  private static final long TIME_SEPARATORS = 0x0000FF0000FF0000L;

  private Calendar() {}

  /** The day's number, or {@link #NONE} if there is no such day. */
  static long day(int year, int month, int dayOfMonth) {
    if (month < 1 || month > 12 || dayOfMonth < 1) {
      return NONE;
    }
    if (year < FIRST_LISTED_YEAR || year >= FIRST_LISTED_YEAR + LISTED_YEARS) {
      return unlistedDay(year, month, dayOfMonth);
    }
    int index = (year - FIRST_LISTED_YEAR) * 12 + month - 1;
    int day = MONTH_STARTS[index] + dayOfMonth - 1;
    return day < MONTH_STARTS[index + 1] ? day : NONE;
  }

  /** Reads yyyy-mm-dd, or gives {@link #NONE}. */
  static long isoDay(byte[] text, int at) {
    long digits = Bytes.word(text, at) ^ DATE_SHAPE;
    long dayDigits = (Bytes.word(text, at + 2) ^ Digits.ZEROS) >>> 48;
    if ((digits & DATE_SEPARATORS) != 0
        || !Digits.areBelowTen(digits)
        || !Digits.areBelowTen(dayDigits)) {
      return NONE;
    }
    long pairs = Digits.pairs(digits);
    int year = byteAt(pairs, 0) * 100 + byteAt(pairs, 2);
    return year == 0 ? NONE : day(year, byteAt(pairs, 5), byteAt(Digits.pairs(dayDigits), 0));
  }

  /** Reads hh:mm:ss as the second of the day, or gives {@link #NONE}. */
  static long isoSecond(byte[] text, int at) {
    long digits = Bytes.word(text, at) ^ TIME_SHAPE;
    if ((digits & TIME_SEPARATORS) != 0 || !Digits.areBelowTen(digits)) {
      return NONE;
    }
    long pairs = Digits.pairs(digits);
    return second(byteAt(pairs, 0), byteAt(pairs, 3), byteAt(pairs, 6));
  }

  /** The second of the day, or {@link #NONE} if a clock never shows that time. */
  static long second(int hour, int minute, int second) {
    return hour < 24 && minute < 60 && second < 60 ? (hour * 60L + minute) * 60 + second : NONE;
  }

  private static long unlistedDay(int year, int month, int dayOfMonth) {
    boolean exists =
        Math.abs(year) <= Year.MAX_VALUE && dayOfMonth <= Month.of(month).length(Year.isLeap(year));
    return exists ? LocalDate.of(year, month, dayOfMonth).toEpochDay() : NONE;
  }

  private static int byteAt(long word, int index) {
    return (int) (word >>> (index * Byte.SIZE)) & 0xFF;
  }

  private static long shape(String eightCharacters) {
    return Bytes.word(eightCharacters.getBytes(US_ASCII), 0);
  }
}
