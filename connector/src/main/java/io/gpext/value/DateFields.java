package io.gpext.value;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** Collects the three parts of a date as they come, and decides which is which. */
final class DateFields {
  private static final long FIRST_DAY = LocalDate.of(-4713, 11, 24).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(5_874_897, 12, 31).toEpochDay();

  private final @Nullable DateOrder order;
  private final int[] numbers = new int[3];
  private final int[] lengths = new int[3];
  private int count;
  private int namedMonth;
  private boolean yearFirst;

  DateFields(@Nullable DateOrder order) {
    this.order = order;
  }

  void clear() {
    count = 0;
    namedMonth = 0;
    yearFirst = false;
  }

  boolean isEmpty() {
    return count == 0 && namedMonth == 0;
  }

  boolean isComplete() {
    return count + (namedMonth == 0 ? 0 : 1) == 3;
  }

  void addNumber(int number, int length) {
    numbers[count] = number;
    lengths[count++] = length;
  }

  /** Returns false if the date has no room for a month. */
  boolean addMonth(int month) {
    boolean fits = namedMonth == 0 && !isComplete();
    namedMonth = month;
    return fits;
  }

  /** Takes yyyymmdd or yymmdd. */
  void addCompact(int number, int length) {
    addNumber(number / 10_000, length - 4);
    addNumber(number / 100 % 100, 2);
    addNumber(number % 100, 2);
    yearFirst = true;
  }

  /** The day since 1970 of a complete date. */
  long day(boolean beforeChrist) {
    boolean leadingYear = yearFirst || lengths[0] > 2;
    if (namedMonth != 0) {
      boolean dayLast = leadingYear || (lengths[1] <= 2 && order == DateOrder.YMD);
      return day(dayLast ? 0 : 1, namedMonth, numbers[dayLast ? 1 : 0], beforeChrist);
    }
    if (leadingYear || order == DateOrder.YMD) {
      return day(0, numbers[1], numbers[2], beforeChrist);
    }
    if (order == null) {
      throw new BadValue("could have the day or the month first; set dateOrder to DMY or MDY");
    }
    int month = order == DateOrder.MDY ? 0 : 1;
    if (numbers[month] > 12 && numbers[1 - month] <= 12) {
      throw new BadValue("has no month where dateOrder " + order + " expects one");
    }
    return day(2, numbers[month], numbers[1 - month], beforeChrist);
  }

  private long day(int yearIndex, int month, int dayOfMonth, boolean beforeChrist) {
    int year = numbers[yearIndex];
    if (lengths[yearIndex] <= 2 && !beforeChrist) {
      year += year < 70 ? 2000 : 1900;
    }
    long day = Calendar.day(beforeChrist ? 1 - year : year, month, dayOfMonth);
    if (year == 0 || day == Calendar.NONE) {
      throw new BadValue("is not a day of the calendar");
    }
    return checkRange(day);
  }

  /** PostgreSQL's range, which is a little narrower than Spark's. */
  static long checkRange(long day) {
    if (day < FIRST_DAY || day > LAST_DAY) {
      throw BadValue.outOfRange("a date");
    }
    return day;
  }
}
