package io.gpext.error;

/** Puts users' text into messages so that it stays short, visible and on one line. */
public final class Messages {
  private static final int LONGEST_EXCERPT = 120;

  private Messages() {}

  /** The text in double quotes, cut if long, with control characters spelled out. */
  public static String quote(String text) {
    boolean fits = text.codePointCount(0, text.length()) <= LONGEST_EXCERPT;
    String excerpt =
        fits ? text : text.substring(0, text.offsetByCodePoints(0, LONGEST_EXCERPT)) + "...";
    return '"' + visible(excerpt) + '"';
  }

  /** The text with its control characters spelled out. */
  public static String visible(String text) {
    StringBuilder visible = new StringBuilder();
    text.codePoints().forEach(c -> visible.append(visible(c)));
    return visible.toString();
  }

  /** The number with its noun, as in "1 row" and "2 rows". */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private static String visible(int c) {
    return switch (c) {
      case '\t' -> "\\t";
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      default -> Character.isISOControl(c) ? String.format("\\u%04x", c) : Character.toString(c);
    };
  }
}
