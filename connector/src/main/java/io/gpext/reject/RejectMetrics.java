package io.gpext.reject;

import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** A scan's counts in the SQL tab. Spark makes the metrics by reflection, hence a class each. */
public final class RejectMetrics {
  private RejectMetrics() {}

  public static CustomMetric[] declared() {
    return new CustomMetric[] {new RowsRead(), new RowsRejected()};
  }

  static CustomTaskMetric[] of(Counts counts) {
    return new CustomTaskMetric[] {
      new Value(RowsRead.NAME, counts.read()), new Value(RowsRejected.NAME, counts.rejected())
    };
  }

  private record Value(String name, long value) implements CustomTaskMetric {}

  /** Good and bad rows. */
  public static final class RowsRead extends CustomSumMetric {
    private static final String NAME = "rowsRead";

    @Override
    public String name() {
      return NAME;
    }

    @Override
    public String description() {
      return "rows read";
    }
  }

  /** Bad rows. */
  public static final class RowsRejected extends CustomSumMetric {
    private static final String NAME = "rowsRejected";

    @Override
    public String name() {
      return NAME;
    }

    @Override
    public String description() {
      return "rows rejected";
    }
  }
}
