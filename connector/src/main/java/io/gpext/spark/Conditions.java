package io.gpext.spark;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.StructFilters;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.execution.datasources.DataSourceStrategy$;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.internal.connector.SupportsPushDownCatalystFilters;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The conditions that a query puts on a table. They are evaluated by Spark's own expressions, so
 * gpext and Spark always agree on them.
 *
 * @param expressions the same conditions and any others, where Spark offers them
 */
public record Conditions(List<Filter> filters, List<Expression> expressions) {
  /** From Spark 4.1 on, a connector may see conditions such as {@code year(day) = 2024}. */
  public static final boolean SPARK_OFFERS_EXPRESSIONS =
      ScanBuilder.class.isAssignableFrom(SupportsPushDownCatalystFilters.class);

  /** Conditions on the columns of one kind of row. */
  public record Bound(List<Expression> all, String description) implements Predicate<InternalRow> {
    @Override
    public boolean test(InternalRow row) {
      return all.stream().allMatch(condition -> Boolean.TRUE.equals(condition.eval(row)));
    }

    @Override
    public String toString() {
      return description;
    }
  }

  public static Conditions ofFilters(List<Filter> filters) {
    return new Conditions(filters, List.of());
  }

  public static Conditions ofExpressions(List<Expression> expressions) {
    List<Expression> usable = expressions.stream().filter(Conditions::isEvaluable).toList();
    return new Conditions(
        usable.stream()
            .flatMap(
                expression -> stream(DataSourceStrategy$.MODULE$.translateFilter(expression, true)))
            .toList(),
        usable);
  }

  /** What can be decided from these columns alone. */
  public Bound over(StructType columns) {
    if (expressions.isEmpty()) {
      List<Filter> decidable =
          filters.stream().filter(filter -> bind(filter, columns).isDefined()).toList();
      return new Bound(
          decidable.stream().map(filter -> bind(filter, columns).get()).toList(),
          decidable.toString());
    }
    List<Expression> decidable =
        Scala.list(
            DataSourceUtils.getPartitionFiltersAndDataFilters(columns, Scala.seq(expressions))
                ._1());
    return new Bound(
        decidable.stream().map(expression -> bind(expression, columns)).toList(),
        decidable.toString());
  }

  /** The filters that name only these columns, or fields within them. */
  public List<Filter> within(StructType columns) {
    List<String> names = List.of(columns.fieldNames());
    return filters.stream()
        .filter(
            filter ->
                Arrays.stream(filter.v2references()).allMatch(path -> names.contains(path[0])))
        .toList();
  }

  private static boolean isEvaluable(Expression expression) {
    return expression.deterministic()
        && (expression instanceof Attribute || !(expression instanceof Unevaluable))
        && Scala.list(expression.children()).stream().allMatch(Conditions::isEvaluable);
  }

  private static Expression bind(Expression expression, StructType columns) {
    if (expression instanceof Attribute column) {
      return new BoundReference(columns.fieldIndex(column.name()), column.dataType(), true);
    }
    return expression.mapChildren(child -> bind(child, columns));
  }

  private static Option<Expression> bind(Filter filter, StructType columns) {
    List<String> names =
        Arrays.stream(columns.fieldNames()).map(QuotingUtils::quoteIfNeeded).toList();
    return StructFilters.filterToExpression(
        filter,
        name -> {
          int index = names.indexOf(name);
          return index < 0
              ? Option.empty()
              : Option.apply(new BoundReference(index, columns.fields()[index].dataType(), true));
        });
  }

  private static <T> Stream<T> stream(Option<T> option) {
    return option.isDefined() ? Stream.of(option.get()) : Stream.empty();
  }
}
