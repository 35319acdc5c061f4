package io.gpext.load;

import io.gpext.spark.SparkTypes;
import io.gpext.spark.SqlText;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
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

  /** The same, but a number that would be rounded or cut fails too. */
  public static String exactly(String value, DataType from, StructField column) {
    DataType to = column.dataType();
    if (from.typeName().startsWith("timestamp") && to instanceof LongType) {
      return "unix_millis(CAST(" + value + " AS TIMESTAMP))";
    } else if (from instanceof IntegralType && to.typeName().startsWith("timestamp")) {
      return fit("timestamp_millis(" + value + ")", column);
    }
    boolean mayRound =
        (from instanceof FractionalType
                && (to instanceof IntegralType || to instanceof DecimalType))
            || (from instanceof StringType && to instanceof DecimalType);
    String exact = from instanceof StringType ? "try_cast(" + value + " AS DECIMAL(38,18))" : value;
    return mayRound
        ? unless(
            fit(value, column) + " <> " + exact,
            "the value has more decimal places than " + to.sql(),
            fit(value, column))
        : fit(value, column);
  }
}
