package io.gpext.spark;

import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Looks into a query's plan. */
public final class Plans {
  private Plans() {}

  /** The V2 tables and V1 relations that a query names, in subqueries and commands too. */
  public static Stream<Object> sourcesOf(Dataset<?> query) {
    return sourcesOf(query.queryExecution().analyzed());
  }

  private static Stream<Object> sourcesOf(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation) {
      return Stream.of(relation.table());
    } else if (plan instanceof LogicalRelation relation) {
      return Stream.of(relation.relation());
    }
    return Stream.concat(
            Scala.list(plan.children()).stream(), Scala.list(plan.innerChildren()).stream())
        .flatMap(child -> child instanceof LogicalPlan inner ? sourcesOf(inner) : Stream.empty());
  }
}
