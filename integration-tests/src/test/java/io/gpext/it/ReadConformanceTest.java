package io.gpext.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads what Greenplum read, once whole through options, and once in splits through its DDL. */
class ReadConformanceTest extends SparkTest {
  /** How Greenplum's message starts, and what gpext's must hold to name the same fault. */
  private static final Map<String, String> SAME_FAULT =
      Map.ofEntries(
          Map.entry("missing data for column \"(\\w+)\".*", "missing data for column \"$1\""),
          Map.entry("extra data.*", "extra data after last expected column"),
          Map.entry("unterminated CSV.*", "unterminated CSV quoted field"),
          Map.entry("(invalid byte|character with byte).*", "invalid byte sequence"),
          Map.entry("invalid input syntax for integer.*", "is not an integer"),
          Map.entry("(value .*out of range|numeric field overflow).*", "out of range"),
          Map.entry("value too long.*", "too long"),
          Map.entry("malformed array.*", "is not an array"),
          Map.entry("Expected line size.*", "widths add up"),
          Map.entry(".*reject limit reached.*", "Reject limit reached"),
          Map.entry("all 1000 first rows.*", "first 1000 rows"));

  static List<ConformanceCase> cases() throws IOException {
    return ConformanceCase.load("read.jsonl");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void readsAsGreenplumDoes(ConformanceCase test) {
    byte[] data = ConformanceCase.data(test.json());
    String file = file("data", data);
    if (!test.json().has("sql_only")) {
      check(test, file, () -> collect(test, file, path("log")), () -> errors(path("log")));
    }
    splitEvery(data.length / 3 + 1);
    Optional.ofNullable(test.options().get("dateOrder"))
        .ifPresent(order -> spark.conf().set("spark.gpext.dateOrder", order));
    Supplier<List<Row>> throughDdl =
        () -> {
          spark.sql(test.ddl("READABLE", file));
          return spark.table("t").collectAsList();
        };
    check(test, file, throughDdl, () -> spark.sql("SELECT * FROM gp_read_error_log('t')"));
  }

  private void check(
      ConformanceCase test, String file, Supplier<List<Row>> rows, Supplier<Dataset<Row>> log) {
    JsonNode expected = test.expected();
    if (expected.has("error")) {
      assertFails(rows::get).contains(sameFault(expected.get("error")));
      return;
    }
    assertThat(rows.get()).containsExactlyElementsOf(test.rows(expected));
    if (test.options().containsKey("rejectLimit")) {
      List<Row> logged = log.get().collectAsList();
      assertThat(logged).hasSize(expected.path("rejects").size());
      for (int i = 0; i < logged.size(); i++) {
        checkReject(logged.get(i), expected.get("rejects").get(i), file);
      }
    }
  }

  private List<Row> collect(ConformanceCase test, String file, String log) {
    StructType schema =
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(StructType.fromDDL(test.schema()));
    return spark
        .read()
        .format("gpext")
        .schema(schema)
        .options(test.options())
        .option("errorLog", log)
        .load(file)
        .collectAsList();
  }

  private static void checkReject(Row logged, JsonNode expected, String file) {
    assertThat(logged.<Long>getAs("linenum")).isEqualTo(expected.get("linenum").asLong());
    assertThat(logged.<String>getAs("filename")).isEqualTo("file:" + Path.of(file));
    if (expected.has("errmsg")) {
      assertThat(logged.<String>getAs("errmsg")).contains(sameFault(expected.get("errmsg")));
      assertThat(logged.<String>getAs("rawdata")).isEqualTo(expected.get("rawdata").textValue());
    }
    if (expected.hasNonNull("rawbytes")) {
      assertThat("\\x" + HexFormat.of().formatHex(logged.<byte[]>getAs("rawbytes")))
          .isEqualTo(expected.get("rawbytes").asText());
    }
  }

  private static String sameFault(JsonNode message) {
    return SAME_FAULT.entrySet().stream()
        .filter(fault -> message.asText().matches("(?s)" + fault.getKey()))
        .map(fault -> message.asText().replaceFirst("(?s)" + fault.getKey(), fault.getValue()))
        .findFirst()
        .orElse("");
  }
}
