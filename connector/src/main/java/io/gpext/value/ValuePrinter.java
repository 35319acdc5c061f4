package io.gpext.value;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Prints one type's values so that its {@link ValueParser} reads them back. For one thread. */
@FunctionalInterface
public interface ValuePrinter {
  /**
   * Prints a value that is not NULL.
   *
   * @throws BadValue if no text would read back as the value
   */
  void print(SpecializedGetters row, int index, TextBuffer out);

  /** The same for Spark's usual row. It names the commonest printers, so the JIT inlines them. */
  static void print(ValuePrinter printer, UnsafeRow row, int index, TextBuffer out) {
    if (printer instanceof Strings) {
      long place = row.getLong(index);
      out.putPadded(
          row.getBaseObject(), row.getBaseOffset() + (place >> Integer.SIZE), (int) place);
    } else if (printer instanceof Decimals decimals) {
      out.putDecimal(row.getLong(index), decimals.scale, decimals.point);
    } else if (printer instanceof Integers integers) {
      out.putLong(integers.wide ? row.getLong(index) : row.getInt(index));
    } else if (printer instanceof Dates dates) {
      dates.printer.printDate(row.getInt(index), out);
    } else {
      printer.print(row, index, out);
    }
  }

  /** STRING. */
  record Strings() implements ValuePrinter {
    @Override
    public void print(SpecializedGetters row, int index, TextBuffer out) {
      out.put(row.getUTF8String(index));
    }
  }

  /** BIGINT if wide, else INT. */
  record Integers(boolean wide) implements ValuePrinter {
    @Override
    public void print(SpecializedGetters row, int index, TextBuffer out) {
      out.putLong(wide ? row.getLong(index) : row.getInt(index));
    }
  }

  /** DECIMAL of up to 18 digits. */
  record Decimals(int precision, int scale, char point) implements ValuePrinter {
    @Override
    public void print(SpecializedGetters row, int index, TextBuffer out) {
      out.putDecimal(row.getDecimal(index, precision, scale).toUnscaledLong(), scale, point);
    }
  }

  /** DATE in ISO order. */
  final class Dates implements ValuePrinter {
    private final TimePrinter printer = new TimePrinter(null, false);

    @Override
    public void print(SpecializedGetters row, int index, TextBuffer out) {
      printer.printDate(row.getInt(index), out);
    }
  }
}
