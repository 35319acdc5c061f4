package io.gpext.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.JavaConverters;

/** One line of the corpus in resources/conformance. */
record ConformanceCase(JsonNode json) {
  static List<ConformanceCase> load(String name) throws IOException {
    try (InputStream lines = ConformanceCase.class.getResourceAsStream("/conformance/" + name)) {
      List<JsonNode> all =
          new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(lines).readAll();
      return all.stream().map(ConformanceCase::new).toList();
    }
  }

  /** Where gpext differs on purpose, its own result. */
  JsonNode expected() {
    return json.has("expect") ? json.get("expect") : json;
  }

  String schema() {
    return json.get("schema").asText();
  }

  /** The case as Greenplum's DDL for a table named t. */
  String ddl(String kind, String location) {
    String clause = json.get("clause").asText().replaceFirst("(?i)SEGMENT REJECT", "LOG ERRORS $0");
    return String.format(
        "CREATE %s EXTERNAL TEMP TABLE t (%s) LOCATION ('%s') %s",
        kind, json.get("columns").asText(), location, clause);
  }

  Map<String, String> options() {
    Map<String, String> options = new HashMap<>();
    json.get("options").properties().forEach(o -> options.put(o.getKey(), o.getValue().asText()));
    return options;
  }

  static byte[] data(JsonNode holder) {
    return holder.has("data")
        ? holder.get("data").asText().getBytes(UTF_8)
        : Base64.getDecoder().decode(holder.get("data_base64").asText());
  }

  /** The rows as Spark would collect them, read from their text without gpext. */
  List<Row> rows(JsonNode holder) {
    StructType schema = StructType.fromDDL(schema());
    List<Row> rows = new ArrayList<>();
    for (JsonNode row : holder.get("rows")) {
      Object[] values = new Object[schema.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = value(row.get(i), schema.fields()[i].dataType());
      }
      rows.add(RowFactory.create(values));
    }
    return rows;
  }

  @SuppressWarnings("deprecation")
  private static @Nullable Object value(JsonNode node, DataType type) {
    if (node.isNull()) {
      return null;
    } else if (type instanceof ArrayType array) {
      List<Object> elements = new ArrayList<>();
      node.forEach(element -> elements.add(value(element, array.elementType())));
      return JavaConverters.asScalaBuffer(elements).toList();
    }
    String text = node.asText();
    return switch (type.typeName().replaceFirst("\\(.*", "")) {
      case "short" -> Short.valueOf(text);
      case "integer" -> Integer.valueOf(text);
      case "long" -> Long.valueOf(text);
      case "float" -> Float.valueOf(text);
      case "double" -> Double.valueOf(text);
      case "decimal" -> new BigDecimal(text);
      case "boolean" -> text.equals("t");
      case "binary" -> HexFormat.of().parseHex(text.substring(2));
      case "date" -> moment(text).toLocalDate();
      case "timestamp_ntz" -> moment(text);
      case "timestamp" -> moment(text.replace("+00", "")).toInstant(ZoneOffset.UTC);
      default -> text;
    };
  }

  private static LocalDateTime moment(String text) {
    String[] parts = text.replace(" BC", "").split("[- ]");
    int year = Integer.parseInt(parts[0]);
    return LocalDate.of(
            text.endsWith(" BC") ? 1 - year : year,
            Integer.parseInt(parts[1]),
            Integer.parseInt(parts[2]))
        .atTime(parts.length > 3 ? LocalTime.parse(parts[3]) : LocalTime.MIDNIGHT);
  }

  @Override
  public String toString() {
    return json.get("name").asText();
  }
}
