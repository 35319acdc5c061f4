package io.gpext.value;

import static io.gpext.record.Bytes.HIGH_BITS;
import static io.gpext.record.Bytes.ONES;

import io.gpext.record.Bytes;

/** Reads runs of digits a word at a time, with no branch on their number. */
final class Digits {
  static final long NONE = -1;
  static final long ZEROS = ONES * '0';

  /** The most digits that always fit into a long. */
  static final int MOST = 18;

  private static final long[] POWERS_OF_TEN = new long[MOST + 1];

  static {
    POWERS_OF_TEN[0] = 1;
    for (int i = 1; i <= MOST; i++) {
      POWERS_OF_TEN[i] = POWERS_OF_TEN[i - 1] * 10;
    }
  }

  private Digits() {}

  static long powerOfTen(int exponent) {
    return POWERS_OF_TEN[exponent];
  }

  static boolean isDigit(int b) {
    return b >= '0' && b <= '9';
  }

  /** The value of 1 to {@link #MOST} digits, or {@link #NONE} for anything else. */
  static long parse(byte[] text, int start, int end) {
    int length = end - start;
    if (length <= Long.BYTES) {
      return length <= 0 ? NONE : parse(Bytes.word(text, start), length);
    }
    return length > MOST ? NONE : parseLong(text, start, end);
  }

  /** The value of the first 1 to 8 bytes of a word, or {@link #NONE} if they are not all digits. */
  static long parse(long word, int length) {
    long digits = (word ^ ZEROS) << (Long.SIZE - length * Byte.SIZE);
    if (!areBelowTen(digits)) {
      return NONE;
    }
    long pairs = pairs(digits) & 0x00FF00FF00FF00FFL;
    long quads = ((pairs * ((100 << 16) + 1)) >>> 16) & 0x0000FFFF0000FFFFL;
    return (quads * ((10_000L << 32) + 1)) >>> 32;
  }

  /** The eight digits of a number below 100,000,000, one to a byte, the first in the lowest. */
  static long spread(long number) {
    long high = (number * 109_951_163) >>> 40;
    long quads = high | ((number - high * 10_000) << 32);
    long hundreds = ((quads * 10_486) >>> 20) & 0x0000007F0000007FL;
    long pairs = hundreds | ((quads - hundreds * 100) << 16);
    long tens = ((pairs * 103) >>> 10) & 0x000F000F000F000FL;
    return tens | ((pairs - tens * 10) << 8);
  }

  static boolean areBelowTen(long digits) {
    return ((digits | (digits + ONES * (0x80 - 10))) & HIGH_BITS) == 0;
  }

  /** In each byte, the two-digit number that starts there. */
  static long pairs(long digits) {
    return digits * 10 + (digits >>> Byte.SIZE);
  }

  /** The first position from {@code start} on that holds no digit. */
  static int skip(byte[] text, int start, int end) {
    int at = start;
    while (at < end && isDigit(text[at])) {
      at++;
    }
    return at;
  }

  private static long parseLong(byte[] text, int start, int end) {
    int head = (end - start - 1) % Long.BYTES + 1;
    long value = parse(Bytes.word(text, start), head);
    for (int at = start + head; at < end && value != NONE; at += Long.BYTES) {
      long eight = parse(Bytes.word(text, at), Long.BYTES);
      value = eight == NONE ? NONE : value * 100_000_000 + eight;
    }
    return value;
  }
}
