package io.gpext.value;

import io.gpext.record.Bytes;

/** An optional sign and ASCII digits. */
record IntegerParser(String type, long max, boolean refusesCodes) implements ValueParser.ToLong {
  @Override
  public long parse(byte[] text, int start, int end) {
    if (refusesCodes) {
      Codes.refuse(text, start, end);
    }
    int negative = text[start] == '-' ? 1 : 0;
    long magnitude = Digits.parse(text, start + negative, end);
    if (magnitude == Digits.NONE || magnitude > max) {
      return parseAnySpelling(text, start, end);
    }
    return (magnitude ^ -negative) + negative;
  }

  private long parseAnySpelling(byte[] text, int start, int end) {
    int from = Bytes.skipSpace(text, start, end);
    int to = Bytes.trimSpace(text, from, end);
    int digits = from < to && (text[from] == '-' || text[from] == '+') ? from + 1 : from;
    if (digits == to || Digits.skip(text, digits, to) < to) {
      throw new BadValue("is not an integer");
    }
    // Counts downwards, where there is room for one more.
    long value = 0;
    for (int at = digits; at < to; at++) {
      int digit = text[at] - '0';
      if (value < (-max - 1 + digit) / 10) {
        throw BadValue.outOfRange(type);
      }
      value = value * 10 - digit;
    }
    if (text[from] != '-' && value < -max) {
      throw BadValue.outOfRange(type);
    }
    return text[from] == '-' ? value : -value;
  }
}
