package io.gpext.cli.run;

import io.gpext.load.Feed;
import io.gpext.source.GpextTable;
import io.gpext.source.Tables;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * A DataFrame as data, so that a dry run can print what a real one runs.
 *
 * @param options none for rows that the first select makes up
 * @param schema empty if the source tells its own
 * @param selects applied in turn
 */
record Frame(Map<String, String> options, StructType schema, List<List<String>> selects) {
  Frame select(List<String> columns) {
    return new Frame(options, schema, Stream.concat(selects.stream(), Stream.of(columns)).toList());
  }

  Dataset<Row> map(Dataset<Row> source) {
    Dataset<Row> rows = source;
    for (List<String> columns : selects) {
      rows = rows.selectExpr(columns.toArray(String[]::new));
    }
    return rows;
  }

  StructType columns(SparkSession spark) {
    return map(spark.createDataFrame(List.<Row>of(), schema)).schema();
  }

  Feed feed(ZoneId zone) {
    return new Feed(options, schema, this::map, zone);
  }

  /** Gives an open frame the schema that its source tells. */
  static Frame open(SparkSession spark, Map<String, String> options) {
    GpextTable table = Tables.open(spark, options, new StructType());
    return new Frame(table.options().asMap(), table.schema(), List.of());
  }
}
