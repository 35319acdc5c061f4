package io.gpext.infer;

import java.util.List;
import java.util.regex.Pattern;

/** What a field looks like at a glance: enough to tell a header from a row. */
enum Kind {
  NOTHING,
  NUMBER,
  TIME,
  BOOLEAN,
  TEXT;

  /** How people and tools spell a missing value. NaN is a value of its own. */
  static final List<String> NULL_WORDS =
      List.of("NULL", "\\N", "NA", "N/A", "#N/A", "None", "nil", "NaT", "-");

  private static final Pattern NUMERIC =
      Pattern.compile(
          "(?iU)[-+(\\p{Sc}\\s]*+(?:[.,]?\\d[\\d.,'’\\s]*+(?:e[-+]?\\d+)?[)%\\p{Sc}\\s]*+|nan|inf|infinity)");
  private static final Pattern TEMPORAL =
      Pattern.compile(
          "(?i)(?:\\d{1,4}[-/.:]\\d{1,2}[-/.:]\\d|\\d\\d?[-/ ][a-z]{3,9}[-/ ]\\d|[a-z]{3,9}"
              + " \\d\\d?,? \\d{4}).{0,40}");

  static Kind of(String field) {
    String text = field.strip();
    if (text.isEmpty() || isNullWord(text)) {
      return NOTHING;
    } else if (TEMPORAL.matcher(text).matches()) {
      return TIME;
    } else if (NUMERIC.matcher(text).matches()) {
      return NUMBER;
    }
    return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? BOOLEAN : TEXT;
  }

  static boolean isNullWord(String text) {
    return text.length() <= 4 && NULL_WORDS.stream().anyMatch(text::equalsIgnoreCase);
  }

  boolean isValue() {
    return this != NOTHING && this != TEXT;
  }
}
