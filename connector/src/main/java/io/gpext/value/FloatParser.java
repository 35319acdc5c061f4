package io.gpext.value;

import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import io.gpext.record.Bytes;
import java.util.Arrays;
import java.util.Locale;

/** FLOAT and DOUBLE. A number that would become infinite, or zero, is out of range. */
final class FloatParser implements ValueParser.ToLong {
  private final boolean single;
  private final Spelling spelling;
  private final PlainNumber plain;

  /** Up to this length the digits and the power of ten are exact, so one division rounds right. */
  private final int exactLength;

  FloatParser(boolean single, Spelling spelling) {
    this.single = single;
    this.spelling = spelling;
    plain = new PlainNumber(spelling.decimalSeparator());
    exactLength = single ? 7 : 15;
  }

  @Override
  public long parse(byte[] text, int start, int end) {
    if (spelling.keepsAll()) {
      Codes.refuse(text, start, end);
    }
    boolean bare = start < end && text[start] > ' ' && Digits.isDigit(text[end - 1]);
    double value =
        bare && spelling.floatWords().isEmpty()
            ? parseNumber(text, start, end)
            : parseAnySpelling(text, start, end);
    return Double.doubleToRawLongBits(value);
  }

  private double parseAnySpelling(byte[] text, int start, int end) {
    int from = Bytes.skipSpace(text, start, end);
    int to = Bytes.trimSpace(text, from, end);
    String word = Bytes.string(text, from, to);
    Double declared = spelling.floatWords().get(word);
    if (declared != null) {
      return declared;
    }
    return switch (word.toLowerCase(Locale.ROOT)) {
      case "nan", "+nan", "-nan" -> NaN;
      case "inf", "+inf", "infinity", "+infinity" -> POSITIVE_INFINITY;
      case "-inf", "-infinity" -> NEGATIVE_INFINITY;
      default -> {
        // The library, like Spark, also takes control characters and Java's suffixes.
        boolean lenient =
            to > from && (text[from] < ' ' || text[to - 1] < ' ' || text[to - 1] > '9');
        if (lenient && !spelling.sparks()) {
          throw notANumber();
        }
        yield parseNumber(text, from, to);
      }
    };
  }

  private double parseNumber(byte[] text, int start, int end) {
    long digits = end - start <= exactLength ? plain.read(text, start, end) : PlainNumber.NONE;
    if (digits != PlainNumber.NONE) {
      long divisor = Digits.powerOfTen(plain.fractionDigits());
      double value = single ? (float) digits / divisor : (double) digits / divisor;
      return digits == 0 && text[start] == '-' ? -0.0 : value;
    }
    if (spelling.decimalSeparator() == '.') {
      return parseWithPoint(text, start, end);
    }
    if (Bytes.indexOf(text, start, end, '.') >= 0) {
      throw notANumber();
    }
    byte[] copy = Arrays.copyOfRange(text, start, end);
    int separator = Bytes.indexOf(copy, 0, copy.length, spelling.decimalSeparator());
    if (separator >= 0) {
      copy[separator] = '.';
    }
    return parseWithPoint(copy, 0, copy.length);
  }

  private double parseWithPoint(byte[] text, int start, int end) {
    double value;
    try {
      value =
          single
              ? JavaFloatParser.parseFloat(text, start, end - start)
              : JavaDoubleParser.parseDouble(text, start, end - start);
    } catch (NumberFormatException e) {
      throw notANumber();
    }
    if (Double.isInfinite(value) || (value == 0 && hasNonZeroDigit(text, start, end))) {
      throw BadValue.outOfRange(single ? "FLOAT" : "DOUBLE");
    }
    return value;
  }

  private static boolean hasNonZeroDigit(byte[] text, int start, int end) {
    boolean hex = Bytes.indexOf(text, start, end, 'x') >= 0;
    for (int at = start; at < end && (hex ? "pP" : "eE").indexOf(text[at]) < 0; at++) {
      if (Character.digit(text[at], hex ? 16 : 10) > 0) {
        return true;
      }
    }
    return false;
  }

  private static BadValue notANumber() {
    return new BadValue("is not a number");
  }
}
