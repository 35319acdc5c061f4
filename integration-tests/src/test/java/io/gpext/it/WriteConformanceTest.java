package io.gpext.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Writes the bytes that Greenplum wrote. */
class WriteConformanceTest extends SparkTest {
  static List<ConformanceCase> cases() throws IOException {
    return ConformanceCase.load("write.jsonl");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void writesAsGreenplumDoes(ConformanceCase test) throws IOException {
    StructType schema =
        CharVarcharUtils.replaceCharVarcharWithStringInSchema(StructType.fromDDL(test.schema()));
    DataFrameWriter<Row> writer =
        writer(
                spark.createDataFrame(test.rows(test.json()), schema),
                "singleFile=true",
                "fileName=data")
            .options(test.options());

    if (test.expected().has("error")) {
      assertFails(() -> writer.save(path("out"))).containsAnyOf("Cannot write", "applies only to");
      assertThat(dir.resolve("out")).doesNotExist();
    } else {
      writer.save(path("out"));
      assertThat(Files.readString(dir.resolve("out/data"), ISO_8859_1))
          .isEqualTo(new String(ConformanceCase.data(test.expected()), ISO_8859_1));
    }
  }
}
