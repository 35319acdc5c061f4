package io.gpext.value;

import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Presets over the one scanner, the one printer and the one set of value parsers. */
public enum Dialect {
  /** RFC 4180 as people write it. */
  STANDARD,

  /** Exactly Greenplum's external tables. */
  GREENPLUM,

  /** The defaults of Spark's csv source. */
  SPARK,

  /** Hive's text files. */
  HIVE,

  /** What Doris loads and exports. */
  DORIS;

  /** Whether fields are written as they are, with {@code \N} for NULL and times without a zone. */
  public boolean isRaw() {
    return this == HIVE || this == DORIS;
  }

  public String delimiter() {
    return switch (this) {
      case HIVE -> "\001";
      case DORIS -> "\t";
      default -> ",";
    };
  }

  public boolean quotesAnywhere() {
    return this == GREENPLUM;
  }

  /** In a table of one column, a blank line can be a row. */
  public boolean skipsBlankLines(int columns) {
    return this == SPARK || this == DORIS || (this == STANDARD && columns > 1);
  }

  String spell(boolean value) {
    return switch (this) {
      case GREENPLUM -> value ? "t" : "f";
      case DORIS -> value ? "1" : "0";
      default -> Boolean.toString(value);
    };
  }

  /** For a header's second line. */
  public String spell(DataType type) {
    if (this != DORIS) {
      return type.sql();
    } else if (type instanceof DecimalType decimal) {
      return "DECIMAL"
          + (decimal.precision() <= 9 ? "32" : decimal.precision() <= 18 ? "64" : "128I");
    }
    String bare = type.sql().replaceFirst("(?s)[(<].*", "");
    return Map.of(
            "BOOLEAN",
            "BOOL",
            "DATE",
            "DATEV2",
            "TIMESTAMP",
            "DATETIMEV2",
            "TIMESTAMP_NTZ",
            "DATETIMEV2")
        .getOrDefault(bare, bare);
  }
}
