package io.gpext.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpext.record.Bytes;
import java.util.stream.Stream;

/** Strips a number such as ($1,234.50) to -1234.50, for the ordinary parsers. */
public final class BareNumber {
  private static final byte[][] SPACES = tokens(" ", "\u00A0", "\u202F");

  private final byte[][] separators;
  private final byte[] currency;
  private final TextBuffer bare = new TextBuffer();
  private byte[] text = {};
  private int from;
  private int to;

  public BareNumber(NumberStyle style) {
    separators =
        switch (style.thousands()) {
          case "" -> tokens();
          case " " -> SPACES;
          case "'" -> tokens("'", "’");
          default -> tokens(style.thousands());
        };
    currency = style.currency().getBytes(UTF_8);
  }

  ValueParser before(ValueParser parser) {
    if (parser instanceof ValueParser.ToLong toLong) {
      return (ValueParser.ToLong)
          (bytes, start, end) -> toLong.parse(strip(bytes, start, end), 0, bare.length());
    }
    ValueParser.ToObject toObject = (ValueParser.ToObject) parser;
    return (ValueParser.ToObject)
        (bytes, start, end) -> toObject.parse(strip(bytes, start, end), 0, bare.length());
  }

  /** Text that is no number stays none. */
  public String strip(String number) {
    byte[] bytes = number.getBytes(UTF_8);
    return Bytes.string(strip(Bytes.padded(bytes), 0, bytes.length), 0, bare.length());
  }

  private byte[] strip(byte[] bytes, int start, int end) {
    text = bytes;
    from = start;
    to = end;
    bare.truncate(0);
    trim();
    if (currency.length > 0 && to - from > 2 && text[from] == '(' && text[to - 1] == ')') {
      bare.put('-');
      from++;
      to--;
    }
    takeSign();
    if (currency.length > 0) {
      if (!dropFirst(currency)) {
        dropLast(currency);
      }
      trim();
      takeSign();
    }
    takeGroups();
    bare.put(text, from, to);
    return bare.bytes();
  }

  private void takeSign() {
    if (from < to && (text[from] == '-' || text[from] == '+')) {
      bare.put(text[from++]);
    }
  }

  /** The last group has three digits. Those before it have two or three, as in India's 1,23,456. */
  private void takeGroups() {
    int length = takeDigits();
    for (int least = 1; dropFirst(separators); least = 2) {
      boolean wasRight = length >= least && length <= 3;
      length = takeDigits();
      if (!wasRight || (length != 3 && !startsWithSeparator())) {
        throw new BadValue("has a thousandsSeparator in the wrong place");
      }
    }
  }

  private int takeDigits() {
    int start = from;
    from = Digits.skip(text, from, to);
    bare.put(text, start, from);
    return from - start;
  }

  private boolean startsWithSeparator() {
    int before = from;
    boolean found = dropFirst(separators);
    from = before;
    return found;
  }

  private void trim() {
    from = Bytes.skipSpace(text, from, to);
    to = Bytes.trimSpace(text, from, to);
    if (from < to && (text[from] | text[to - 1]) < 0) {
      dropFirst(SPACES);
      dropLast(SPACES);
    }
  }

  private boolean dropFirst(byte[]... tokens) {
    for (byte[] token : tokens) {
      if (Bytes.startsWith(text, from, to, token)) {
        from += token.length;
        return true;
      }
    }
    return false;
  }

  private void dropLast(byte[]... tokens) {
    for (byte[] token : tokens) {
      if (to - from >= token.length && Bytes.startsWith(text, to - token.length, to, token)) {
        to -= token.length;
        return;
      }
    }
  }

  private static byte[][] tokens(String... tokens) {
    return Stream.of(tokens).map(token -> token.getBytes(UTF_8)).toArray(byte[][]::new);
  }
}
