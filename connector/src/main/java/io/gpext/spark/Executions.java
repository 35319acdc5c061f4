package io.gpext.spark;

import java.util.Objects;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;

/** SQL executions as the driver sees them, by the ids that {@link Tasks#execution} gives. */
public final class Executions {
  private Executions() {}

  /** The one that this thread runs; empty if none. */
  public static String current() {
    return Objects.toString(
        SparkSession.active().sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()), "");
  }

  public static boolean isRunning(String id) {
    return !id.isEmpty() && SQLExecution.getQueryExecution(Long.parseLong(id)) != null;
  }
}
