package io.gpext.cli.run;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.SaveMode;

/** Prints a job as PySpark, without its secrets. */
final class SparkCode {
  private SparkCode() {}

  static String read(Frame frame, Map<String, String> policy) {
    String source =
        frame.options().isEmpty()
            ? "spark.range(rows)"
            : "spark.read.format(\"gpext\")\n    .schema("
                + string(frame.schema().toDDL())
                + ")"
                + options(frame.options())
                + options(policy)
                + "\n    .load()";
    return "("
        + source
        + frame.selects().stream()
            .map(
                columns ->
                    columns.stream()
                        .map(SparkCode::string)
                        .collect(Collectors.joining(", ", "\n    .selectExpr(", ")")))
            .collect(Collectors.joining())
        + ")";
  }

  static String write(Map<String, String> options, SaveMode mode) {
    return "(rows.write.format(\"gpext\")"
        + options(options)
        + "\n    .mode("
        + string(mode.name().toLowerCase(Locale.ROOT))
        + ").save())";
  }

  private static String options(Map<String, String> options) {
    return new TreeMap<>(options)
        .entrySet().stream()
            .map(
                option ->
                    "\n    .option("
                        + string(option.getKey())
                        + ", "
                        + string(masked(option.getKey(), option.getValue()))
                        + ")")
            .collect(Collectors.joining());
  }

  private static String masked(String name, String value) {
    return name.matches("(?i).*(password|secret|token|access.?key|account.?key).*")
        ? "***"
        : value.replaceAll("(?i)(password=|//[^/:@]+:(?=[^/]*@))[^&;@]+", "$1***");
  }

  private static String string(String text) {
    return new TextNode(text).toString();
  }
}
