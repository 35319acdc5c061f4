package io.gpext.examples;

import io.gpext.Gpext;
import io.gpext.reject.Counts;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A job for spark-submit. Its arguments are a file like data/orders.csv and an error log. */
public final class DirtyOrders {
  private DirtyOrders() {}

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("dirty orders").getOrCreate();

    Dataset<Row> orders =
        spark
            .read()
            .format("gpext")
            .schema("id BIGINT, customer STRING, placed DATE, total DECIMAL(12,2), note STRING")
            .option("header", true)
            .option("rejectLimit", "5 rows")
            .option("errorLog", args[1])
            .load(args[0]);
    orders.groupBy("placed").sum("total").orderBy("placed").show();

    Counts counts = Gpext.counts(orders);
    System.out.println(counts.rejected() + " of " + counts.read() + " rows were rejected:");
    spark
        .read()
        .format("gpext")
        .option("format", "errors")
        .load(args[1])
        .select("linenum", "errmsg")
        .show(false);
  }
}
