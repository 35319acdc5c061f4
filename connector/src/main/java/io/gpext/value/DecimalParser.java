package io.gpext.value;

import io.gpext.record.Bytes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/** Decimal or exponent form, rounded half away from zero and then checked for size. */
final class DecimalParser implements ValueParser.ToLong {
  private static final long NOT_PLAIN = Long.MIN_VALUE;

  private final DecimalType type;
  private final int scale;
  private final int precision;
  private final char point;
  private final boolean ignoresCommas;
  private final Pattern number;

  /** The digits after the point in what {@link #parsePlain} last read. */
  private int fractionDigits;

  DecimalParser(DecimalType type, Spelling spelling) {
    this.type = type;
    scale = type.scale();
    precision = type.precision();
    point = spelling.decimalSeparator();
    ignoresCommas = spelling.sparks() && point != ',';
    String fraction = Pattern.quote(String.valueOf(point)) + "(\\d*+)";
    number = Pattern.compile("([+-]?)(\\d*+)(?:" + fraction + ")?(?:[eE]([+-]?\\d{1,9}))?");
  }

  /** The unscaled value, for a precision of at most 18. */
  @Override
  public long parse(byte[] text, int start, int end) {
    long digits = parsePlain(text, start, end);
    int missing = scale - fractionDigits;
    if (digits != NOT_PLAIN
        && missing >= 0
        && Math.abs(digits) < Digits.powerOfTen(precision - missing)) {
      return digits * Digits.powerOfTen(missing);
    }
    return fit(digits, text, start, end).unscaledValue().longValue();
  }

  Decimal parseWide(byte[] text, int start, int end) {
    return Decimal.apply(fit(parsePlain(text, start, end), text, start, end), precision, scale);
  }

  /** The digits of a number such as -12.5 without its point, if they fit into a long. */
  private long parsePlain(byte[] text, int start, int end) {
    int negative = text[start] == '-' ? 1 : 0;
    int from = start + negative;
    int length = end - from;
    long digits =
        length > 1 && length <= Long.BYTES
            ? parseWord(Bytes.word(text, from), length)
            : parseParts(text, from, end);
    return digits == Digits.NONE ? NOT_PLAIN : (digits ^ -negative) + negative;
  }

  private long parseWord(long word, int length) {
    int pointAt = Long.numberOfTrailingZeros(Bytes.matches(word, point)) >>> 3;
    if (pointAt >= length) {
      fractionDigits = 0;
      return Digits.parse(word, length);
    }
    fractionDigits = length - 1 - pointAt;
    long beforePoint = (1L << (pointAt * Byte.SIZE)) - 1;
    return Digits.parse((word & beforePoint) | ((word >>> Byte.SIZE) & ~beforePoint), length - 1);
  }

  private long parseParts(byte[] text, int start, int end) {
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

  private BigDecimal fit(long digits, byte[] text, int start, int end) {
    BigDecimal exact =
        digits == NOT_PLAIN
            ? parseAnySpelling(text, start, end)
            : BigDecimal.valueOf(digits, fractionDigits);
    BigDecimal rounded = exact.setScale(scale, RoundingMode.HALF_UP);
    if (rounded.precision() > precision) {
      throw BadValue.outOfRange(type.sql());
    }
    return rounded;
  }

  /** Keeps only the digits that matter, so that neither their number nor an exponent costs time. */
  private BigDecimal parseAnySpelling(byte[] text, int start, int end) {
    int from = Bytes.skipSpace(text, start, end);
    String spelled = Bytes.string(text, from, Bytes.trimSpace(text, from, end));
    Matcher parts = number.matcher(ignoresCommas ? spelled.replace(",", "") : spelled);
    String all = parts.matches() ? parts.group(2) + Objects.toString(parts.group(3), "") : "";
    if (all.isEmpty()) {
      throw new BadValue(
          spelled.equalsIgnoreCase("NaN")
              ? "is NaN, which DECIMAL cannot hold"
              : "is not a number");
    }
    int zeros = 0;
    while (zeros < all.length() && all.charAt(zeros) == '0') {
      zeros++;
    }
    long exponent = Long.parseLong(Objects.toString(parts.group(4), "0"));
    long wholeDigits = parts.group(2).length() - zeros + exponent;
    int kept = (int) Math.min(all.length() - zeros, wholeDigits + scale + 1);
    if (kept <= 0) {
      return BigDecimal.ZERO;
    }
    if (wholeDigits > precision - scale) {
      throw BadValue.outOfRange(type.sql());
    }
    BigInteger digits = new BigInteger(parts.group(1) + all.substring(zeros, zeros + kept));
    return new BigDecimal(digits, (int) (kept - wholeDigits));
  }
}
