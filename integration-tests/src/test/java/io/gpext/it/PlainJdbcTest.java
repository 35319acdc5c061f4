package io.gpext.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** A database that gpext knows nothing about. */
class PlainJdbcTest extends SparkTest {
  @Test
  void writesUpsertsAndReadsInSplits() {
    String url = "url=jdbc:h2:" + path("shop") + ";DB_CLOSE_DELAY=1";
    Dataset<Row> rows =
        spark
            .range(100)
            .selectExpr(
                "id",
                "concat('n', id) s",
                "cast(id / 4 AS DECIMAL(5,2)) n",
                "id / 3 d",
                "id > 5 b",
                "DATE'2024-03-15' day",
                "timestamp_micros(id) t",
                "X'00FF' raw");
    writer(
            rows.selectExpr("id", "'old' s", "n", "d", "b", "day", "t", "raw").where("id < 50"),
            url,
            "dbtable=t")
        .save();
    writer(rows, url, "dbtable=t", "upsertKeys=id").mode("append").save();

    Dataset<Row> back =
        spark
            .read()
            .format("gpext")
            .options(options(url, "dbtable=t", "splitKey=n", "numPartitions=4"))
            .load();
    assertThat(back.rdd().getNumPartitions()).isEqualTo(4);
    assertThat(back.orderBy("id").collectAsList()).isEqualTo(rows.collectAsList());
    assertThat(back.where("id >= 90 AND s < 'n95'").count()).isEqualTo(5);
  }
}
