package io.gpext.value;

import io.gpext.record.Bytes;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** PostgreSQL's one-dimensional arrays. */
final class ArrayPrinter implements ValuePrinter {
  private final ValuePrinter elementPrinter;
  private final TextBuffer element = new TextBuffer();

  ArrayPrinter(ValuePrinter elementPrinter) {
    this.elementPrinter = elementPrinter;
  }

  @Override
  public void print(SpecializedGetters row, int index, TextBuffer out) {
    ArrayData array = row.getArray(index);
    out.put('{');
    for (int i = 0; i < array.numElements(); i++) {
      if (i > 0) {
        out.put(',');
      }
      if (array.isNullAt(i)) {
        out.put("NULL");
      } else {
        element.truncate(0);
        elementPrinter.print(array, i, element);
        putElement(element.bytes(), element.length(), out);
      }
    }
    out.put('}');
  }

  private static void putElement(byte[] text, int length, TextBuffer out) {
    boolean quoted = length == 0 || ArrayParser.isNullWord(text, length);
    for (int at = 0; at < length && !quoted; at++) {
      quoted = Bytes.isSpace(text[at]) || "{},\"\\".indexOf(text[at]) >= 0;
    }
    if (!quoted) {
      out.put(text, 0, length);
      return;
    }
    out.put('"');
    for (int at = 0; at < length; at++) {
      if (text[at] == '"' || text[at] == '\\') {
        out.put('\\');
      }
      out.put(text[at]);
    }
    out.put('"');
  }
}
