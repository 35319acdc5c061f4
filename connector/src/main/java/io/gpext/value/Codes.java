package io.gpext.value;

import io.gpext.record.Bytes;

/** Tells codes such as 007 and +4930123456 from numbers, which would lose their first character. */
final class Codes {
  private static final int SHORTEST_PHONE_NUMBER = 7;

  private Codes() {}

  static void refuse(byte[] text, int start, int end) {
    if (text[start] <= '0' && isCode(text, Bytes.skipSpace(text, start, end), end)) {
      throw new BadValue("is a code, which a number would not keep");
    }
  }

  private static boolean isCode(byte[] text, int start, int end) {
    int first = text[start] == '-' || text[start] == '+' ? start + 1 : start;
    int last = Digits.skip(text, first, end);
    boolean isWhole = Bytes.skipSpace(text, last, end) >= end;
    return (last - first > 1 && text[first] == '0')
        || (text[start] == '+' && isWhole && last - first >= SHORTEST_PHONE_NUMBER);
  }
}
