package io.gpext.spark;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.StructFilters;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Evaluates pushed-down filters with Spark's own expressions, so that the two always agree. */
public final class RowFilters {
  private RowFilters() {}

  /** The filters that can be decided from these columns alone. */
  public static List<Filter> over(StructType columns, List<Filter> filters) {
    return filters.stream().filter(filter -> bind(filter, columns).isDefined()).toList();
  }

  /** Takes filters that {@link #over} returned. */
  public static Predicate<InternalRow> all(StructType columns, List<Filter> filters) {
    List<Expression> bound = filters.stream().map(filter -> bind(filter, columns).get()).toList();
    return row -> bound.stream().allMatch(filter -> Boolean.TRUE.equals(filter.eval(row)));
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
}
