package io.gpext.record;

/** The sequences of Greenplum's TEXT format that stand for another byte than themselves. */
public final class TextEscapes {
  private static final String LETTERS = "bfnrtv";
  private static final String CONTROLS = "\b\f\n\r\t\013";

  private TextEscapes() {}

  /** The letter that follows an escape to stand for a control character, or -1. */
  public static int letterFor(int control) {
    int index = CONTROLS.indexOf(control);
    return index < 0 ? -1 : LETTERS.charAt(index);
  }

  /** How many bytes after an escape form a sequence; 0 if the next byte just stands for itself. */
  static int length(byte[] text, int at, int limit) {
    if (LETTERS.indexOf(text[at]) >= 0) {
      return 1;
    }
    if (text[at] == 'x') {
      int digits = countDigits(text, at + 1, Math.min(limit, at + 3), 16);
      return digits == 0 ? 0 : digits + 1;
    }
    return countDigits(text, at, Math.min(limit, at + 3), 8);
  }

  static int decode(byte[] text, int at, int length) {
    int letter = LETTERS.indexOf(text[at]);
    if (letter >= 0) {
      return CONTROLS.charAt(letter);
    }
    int radix = text[at] == 'x' ? 16 : 8;
    int value = 0;
    for (int i = radix == 16 ? 1 : 0; i < length; i++) {
      value = value * radix + Character.digit(text[at + i], radix);
    }
    return value & 0xFF;
  }

  private static int countDigits(byte[] text, int from, int to, int radix) {
    int at = from;
    while (at < to && text[at] >= 0 && Character.digit(text[at], radix) >= 0) {
      at++;
    }
    return at - from;
  }
}
