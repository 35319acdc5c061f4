package io.gpext.spark;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Looks into a query's plan. */
public final class Plans {
  private Plans() {}

  /** The V2 tables and V1 relations that a query names, in subqueries and commands too. */
  public static Stream<Object> sourcesOf(Dataset<?> query) {
    return sourcesOf(query.queryExecution().analyzed());
  }

  /**
   * The catalog's entry for the table that the running statement writes to through the V1
   * interfaces, which do not tell a source how its table is partitioned.
   */
  public static Optional<CatalogTable> v1Target() {
    LogicalPlan statement = running(SQLExecution.EXECUTION_ID_KEY()).orElse(null);
    if (statement instanceof InsertIntoDataSourceCommand insert
        && insert.logicalRelation().catalogTable().isDefined()) {
      return Optional.of(insert.logicalRelation().catalogTable().get());
    }
    return statement instanceof CreateDataSourceTableAsSelectCommand create
        ? Optional.of(create.table())
        : Optional.empty();
  }

  /**
   * Spark drops and creates such a table and then appends, which would keep an external one's rows.
   */
  public static boolean isReplacingTable() {
    return Stream.of(SQLExecution.EXECUTION_ID_KEY(), SQLExecution.EXECUTION_ROOT_ID_KEY())
        .flatMap(key -> running(key).stream())
        .anyMatch(ReplaceTableAsSelect.class::isInstance);
  }

  private static Optional<LogicalPlan> running(String idProperty) {
    return Optional.ofNullable(SparkSession.active().sparkContext().getLocalProperty(idProperty))
        .map(id -> SQLExecution.getQueryExecution(Long.parseLong(id)))
        .map(QueryExecution::analyzed);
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
