package io.gpext.value;

import io.gpext.error.Messages;
import io.gpext.record.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's arrays, such as <code>{a,"b c",NULL}</code>. */
final class ArrayParser implements ValueParser.ToObject {
  private static final Pattern BOUNDS =
      Pattern.compile("\\[(?:([+-]?\\d{1,9}):)?([+-]?\\d{1,9})]\\s*=\\s*");

  private final ValueParser.ToObject elementParser;
  private final boolean allowsNulls;
  private final int dimensions;
  private byte[] element = {};
  private byte[] text = {};
  private int at;
  private int end;

  ArrayParser(ValueParser.ToObject elementParser, boolean allowsNulls, int dimensions) {
    this.dimensions = dimensions;
    this.elementParser = elementParser;
    this.allowsNulls = allowsNulls;
  }

  @Override
  public GenericArrayData parse(byte[] newText, int start, int limit) {
    text = newText;
    at = Bytes.skipSpace(text, start, limit);
    end = Bytes.trimSpace(text, at, limit);
    if (element.length < end - at + Bytes.PADDING) {
      element = new byte[end - at + Bytes.PADDING];
    }
    int open = Bytes.indexOf(text, at, end, '{');
    if (open < 0) {
      throw malformed();
    }
    String bounds = Bytes.string(text, at, open);
    at = Bytes.skipSpace(text, open + 1, end);
    GenericArrayData array = parseElements(dimensions);
    if (at < end || (!bounds.isEmpty() && lengthOf(bounds) != array.numElements())) {
      throw malformed();
    }
    return array;
  }

  private GenericArrayData parseElements(int dimensionsLeft) {
    List<@Nullable Object> elements = new ArrayList<>();
    if (!accept('}')) {
      do {
        if (accept('{') != (dimensionsLeft > 1)) {
          throw new BadValue("does not have the dimensions of the column's type");
        }
        elements.add(dimensionsLeft > 1 ? parseElements(dimensionsLeft - 1) : parseElement());
      } while (accept(','));
      if (!accept('}')) {
        throw malformed();
      }
    }
    return new GenericArrayData(elements.toArray());
  }

  private static int lengthOf(String bounds) {
    Matcher matcher = BOUNDS.matcher(bounds);
    if (!matcher.matches()) {
      throw malformed();
    }
    int lower = matcher.group(1) == null ? 1 : Integer.parseInt(matcher.group(1));
    return Integer.parseInt(matcher.group(2)) - lower + 1;
  }

  private @Nullable Object parseElement() {
    boolean quoted = text[at] == '"' && at < end;
    at += quoted ? 1 : 0;
    boolean literal = quoted;
    int length = 0;
    int kept = 0;
    while (at < end && text[at] != '"' && (quoted || ",{}".indexOf(text[at]) < 0)) {
      boolean escaped = text[at] == '\\' && at + 1 < end;
      literal |= escaped;
      at += escaped ? 1 : 0;
      element[length++] = text[at];
      kept = quoted || escaped || !Bytes.isSpace(text[at]) ? length : kept;
      at++;
    }
    if (quoted ? !accept('"') : kept == 0) {
      throw malformed();
    }
    return !literal && isNullWord(element, kept) ? nullElement() : convert(kept);
  }

  static boolean isNullWord(byte[] text, int length) {
    return length == 4 && Bytes.string(text, 0, length).equalsIgnoreCase("NULL");
  }

  private @Nullable Object nullElement() {
    if (!allowsNulls) {
      throw new BadValue("has a NULL element, which the column's type does not allow");
    }
    return null;
  }

  private Object convert(int length) {
    try {
      return elementParser.parse(element, 0, length);
    } catch (BadValue e) {
      String spelled = Messages.quote(Bytes.string(element, 0, length));
      throw new BadValue("has an element " + spelled + " that " + e.getMessage());
    }
  }

  private boolean accept(char expected) {
    boolean found = at < end && text[at] == expected;
    if (found) {
      at = Bytes.skipSpace(text, at + 1, end);
    }
    return found;
  }

  private static BadValue malformed() {
    return new BadValue("is not an array such as {1,2}");
  }
}
