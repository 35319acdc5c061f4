package io.gpext.value;

import io.gpext.record.Bytes;

/** Reads a number such as -12.5 as its digits and how many of them follow the point. */
final class PlainNumber {
  /** Stands for any other spelling, and for more digits than fit into a long. */
  static final long NONE = Long.MIN_VALUE;

  private final char point;
  private int fractionDigits;

  PlainNumber(char point) {
    this.point = point;
  }

  /** The digits without the point, with the number's sign. */
  long read(byte[] text, int start, int end) {
    int negative = text[start] == '-' ? 1 : 0;
    int from = start + negative;
    int length = end - from;
    long digits =
        length > 1 && length <= Long.BYTES
            ? readWord(Bytes.word(text, from), length)
            : readParts(text, from, end);
    return digits == Digits.NONE ? NONE : (digits ^ -negative) + negative;
  }

  /** Of the number last read. */
  int fractionDigits() {
    return fractionDigits;
  }

  private long readWord(long word, int length) {
    int pointAt = Long.numberOfTrailingZeros(Bytes.matches(word, point)) >>> 3;
    if (pointAt >= length) {
      fractionDigits = 0;
      return Digits.parse(word, length);
    }
    fractionDigits = length - 1 - pointAt;
    long beforePoint = (1L << (pointAt * Byte.SIZE)) - 1;
    return Digits.parse((word & beforePoint) | ((word >>> Byte.SIZE) & ~beforePoint), length - 1);
  }

  private long readParts(byte[] text, int start, int end) {
    int pointAt = Bytes.indexOf(text, start, end, point);
    if (pointAt < 0) {
      fractionDigits = 0;
      return Digits.parse(text, start, end);
    }
    fractionDigits = end - pointAt - 1;
    long whole = Digits.parse(text, start, pointAt);
    long fraction = Digits.parse(text, pointAt + 1, end);
    if (whole == Digits.NONE || fraction == Digits.NONE || end - start - 1 > Digits.MOST) {
      return Digits.NONE;
    }
    return whole * Digits.powerOfTen(fractionDigits) + fraction;
  }
}
