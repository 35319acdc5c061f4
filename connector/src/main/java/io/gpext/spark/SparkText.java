package io.gpext.spark;

import io.gpext.error.GpextException;
import java.text.ParseException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JsonToStructs;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.DateFormatter;
import org.apache.spark.sql.catalyst.util.LegacyDateFormats;
import org.apache.spark.sql.catalyst.util.TimestampFormatter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Spark's own text forms: its date patterns, its casts and its JSON. */
public final class SparkText {
  private static final Expression INPUT = new BoundReference(0, DataTypes.StringType, false);

  private SparkText() {}

  /** Gives days or microseconds since 1970. */
  @FunctionalInterface
  public interface TimeParser {
    long parse(String text) throws ParseException;
  }

  /** With no pattern, what Spark reads by default. */
  public static TimeParser dateParser(@Nullable String pattern) {
    DateFormatter formatter =
        DateFormatter.apply(
            Option.apply(pattern), Locale.US, LegacyDateFormats.FAST_DATE_FORMAT(), true);
    return formatter::parse;
  }

  public static TimeParser timestampParser(@Nullable String pattern, ZoneId zone, boolean zoned) {
    TimestampFormatter formatter =
        TimestampFormatter.apply(
            Option.apply(pattern), zone, LegacyDateFormats.FAST_DATE_FORMAT(), true, !zoned);
    return zoned ? formatter::parse : text -> formatter.parseWithoutTimeZone(text, true);
  }

  /** For intervals and times of day. */
  public static Function<String, @Nullable Object> castParser(DataType type, ZoneId zone) {
    if (!type.typeName().startsWith("interval") && !type.typeName().startsWith("time(")) {
      throw new GpextException(
          "gpext cannot read " + type.sql() + " from text. Declare STRING and cast the column.");
    }
    return evaluator(new Cast(INPUT, type, Option.apply(zone.getId()), EvalMode.ANSI()));
  }

  public static Function<String, @Nullable Object> jsonParser(DataType type, ZoneId zone) {
    Expression schema = Literal.create(SparkTypes.queryType(type).json(), DataTypes.StringType);
    JsonToStructs parser = new JsonToStructs(INPUT, schema, Scala.map(Map.of("mode", "FAILFAST")));
    return evaluator((Expression) parser.withTimeZone(zone.getId()));
  }

  private static Function<String, @Nullable Object> evaluator(Expression expression) {
    return text ->
        expression.eval(new GenericInternalRow(new Object[] {UTF8String.fromString(text)}));
  }
}
