package io.gpext.source;

import io.gpext.error.Messages;
import io.gpext.infer.Inferred;
import io.gpext.location.LocationOptions;
import io.gpext.option.Option;
import io.gpext.option.Options;
import io.gpext.spark.SparkTypes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Spells out what inference decides for some files, as SQL that reads them without it. */
public final class CreateStatement {
  private CreateStatement() {}

  public static String of(SparkSession spark, List<String> locations, Map<String, String> given) {
    Map<String, String> options = new LinkedHashMap<>();
    options.put(LocationOptions.LOCATIONS.name(), Option.spell(locations));
    Inferred table = TableSpec.ofV2(spark, new Options(given).with(options).asMap()).infer();
    given.forEach(
        (name, value) -> {
          if (!name.matches("(?i)hadoop\\..*|kerberosKeytabSecret|customSchema|inferSchema")) {
            options.putIfAbsent(name, value);
          }
        });
    options.putAll(table.options());
    return "CREATE TABLE "
        + SparkTypes.quote(tableName(locations.get(0)))
        + list(
            Stream.of(table.columns().fields())
                .map(
                    column ->
                        SparkTypes.quote(column.name())
                            + " "
                            + SparkTypes.declaredType(column).sql()))
        + " USING gpext OPTIONS"
        + list(
            options.entrySet().stream()
                .map(option -> option.getKey() + " " + literal(option.getValue())))
        + ";";
  }

  private static String tableName(String location) {
    for (Path at = new Path(location); at != null; at = at.getParent()) {
      String name =
          at.getName().replaceFirst("\\..*", "").replaceAll("\\W+", "_").replaceAll("^_|_$", "");
      if (!name.isEmpty()) {
        return name;
      }
    }
    return "t";
  }

  private static String list(Stream<String> items) {
    return items.collect(Collectors.joining(",\n  ", " (\n  ", "\n)"));
  }

  /** Spark would take ${x} for a variable. */
  private static String literal(String text) {
    String escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("${", "$\\u007b");
    return "'" + Messages.visible(escaped) + "'";
  }
}
