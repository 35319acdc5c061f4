package io.gpext.source;

import io.gpext.infer.Inferred;
import io.gpext.location.LocationOptions;
import io.gpext.option.Option;
import io.gpext.option.Options;
import io.gpext.spark.SparkTypes;
import io.gpext.spark.SqlText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        + SqlText.gpextTable(table.columns(), options)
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
}
