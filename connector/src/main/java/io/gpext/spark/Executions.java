package io.gpext.spark;

import java.util.Objects;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;

/** SQL executions as the driver sees them, by the ids that {@link Tasks#execution} gives. */
public final class Executions {
  private Executions() {}

  /** The one that this thread runs; empty if none. */
  public static String current() {
    return Objects.toString(
        SparkSession.active().sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()), "");
  }

  /** Whether it orders rows across partitions, for which Spark first samples its sources. */
  public static boolean sorts(String id) {
    QueryExecution query = id.isEmpty() ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    return query != null && sorts(query.optimizedPlan());
  }

  private static boolean sorts(LogicalPlan plan) {
    return (plan instanceof Sort sort && sort.global())
        || (plan instanceof RepartitionByExpression by
            && by.partitioning() instanceof RangePartitioning)
        || Plans.below(plan).anyMatch(Executions::sorts);
  }

  public static boolean isRunning(String id) {
    return !id.isEmpty() && SQLExecution.getQueryExecution(Long.parseLong(id)) != null;
  }
}
