package io.gpext.load;

import io.gpext.spark.SparkTypes;
import io.gpext.spark.SqlText;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.VarcharType;

/** SQL that makes a value fit a column, or fails and so makes its row bad. */
public final class Casts {
  private Casts() {}

  public static String fit(String value, StructField column) {
    DataType declared = SparkTypes.declaredType(column);
    String cast = "CAST((" + value + ") AS " + SparkTypes.queryType(declared).sql() + ")";
    int length =
        declared instanceof VarcharType varchar
            ? varchar.length()
            : declared instanceof CharType fixed ? fixed.length() : -1;
    String fitted =
        length < 0
            ? cast
            : unless(
                "length(rtrim(" + cast + ")) > " + length,
                "the value is too long for " + declared.sql(),
                cast);
    return column.nullable()
        ? fitted
        : unless(cast + " IS NULL", "the value is NULL, but the column is NOT NULL", fitted);
  }

  public static String unless(String condition, String fault, String value) {
    return "CASE WHEN "
        + condition
        + " THEN raise_error("
        + SqlText.literal(fault)
        + ") ELSE "
        + value
        + " END";
  }
}
