package io.gpext.record;

/** Checks and measures UTF-8 in place, because fields reach Spark without being decoded. */
public final class Utf8 {
  private Utf8() {}

  /** The position of the first NUL or ill-formed sequence, or -1. */
  public static int firstInvalid(byte[] text, int from, int to) {
    int at = skipAscii(text, from, to);
    while (at < to) {
      int lead = text[at] & 0xFF;
      if (lead < 0x80) {
        if (lead == 0) {
          return at;
        }
        at = skipAscii(text, at + 1, to);
      } else if (lead < 0xE0) {
        if (lead < 0xC2 || at + 1 >= to || !isContinuation(text[at + 1])) {
          return at;
        }
        at += 2;
      } else {
        int length = lead < 0xF0 ? 3 : 4;
        if (at + length > to || !isLongSequence(text, at, lead)) {
          return at;
        }
        at += length;
      }
    }
    return -1;
  }

  public static boolean isAscii(byte[] text, int from, int to) {
    return skipAscii(text, from, to) == to;
  }

  public static boolean isContinuation(byte b) {
    return b < (byte) 0xC0;
  }

  /** The position after {@code count} code points, or {@code to} if there are fewer. */
  public static int skipCodePoints(byte[] text, int from, int to, int count) {
    int seen = 0;
    for (int at = from; at < to; at++) {
      if (!isContinuation(text[at]) && seen++ == count) {
        return at;
      }
    }
    return to;
  }

  private static boolean isLongSequence(byte[] text, int at, int lead) {
    if (!isContinuation(text[at + 1]) || !isContinuation(text[at + 2])) {
      return false;
    }
    int second = text[at + 1] & 0x3F;
    if (lead < 0xF0) {
      int topBits = (lead & 0x0F) << 12 | second << 6;
      return topBits >= 0x800 && !Character.isSurrogate((char) topBits);
    }
    int plane = (lead & 0x0F) << 2 | second >> 4;
    return plane >= 1 && plane <= 16 && isContinuation(text[at + 3]);
  }

  /** Passes bytes 1 to 127. */
  private static int skipAscii(byte[] text, int from, int to) {
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      long word = Bytes.word(text, at);
      long stops = (word | (word - Bytes.ONES)) & Bytes.HIGH_BITS;
      if (stops != 0) {
        return at + (Long.numberOfTrailingZeros(stops) >>> 3);
      }
    }
    while (at < to && text[at] > 0) {
      at++;
    }
    return at;
  }
}
