package io.gpext.value;

import io.gpext.record.Bytes;

/** In any case: a prefix of true, false, yes or no; on, of, off; 1, 0. */
record BooleanParser(boolean needsWholeWord) implements ValueParser.ToLong {
  private static final int LOWER_CASE = 0x20;

  @Override
  public long parse(byte[] text, int start, int end) {
    int from = Bytes.skipSpace(text, start, end);
    int to = Bytes.trimSpace(text, from, end);
    String word =
        switch (text[from]) {
          case 't', 'T' -> "true";
          case 'f', 'F' -> "false";
          case 'y', 'Y' -> "yes";
          case 'n', 'N' -> "no";
          case 'o', 'O' -> to - from < 2 ? "" : (text[from + 1] | LOWER_CASE) == 'n' ? "on" : "off";
          case '1' -> "1";
          case '0' -> "0";
          default -> "";
        };
    boolean matches = from < to && to - from <= word.length();
    if (needsWholeWord && to - from < word.length()) {
      matches &= to - from == 1 && (word.equals("true") || word.equals("false"));
    }
    for (int i = 1; matches && i < to - from; i++) {
      matches = (text[from + i] | LOWER_CASE) == word.charAt(i);
    }
    if (!matches) {
      throw new BadValue("is not a boolean");
    }
    return switch (word) {
      case "true", "yes", "on", "1" -> 1;
      default -> 0;
    };
  }
}
