package io.gpext.source;

import io.gpext.spark.SparkTypes;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;

/**
 * What a query wants of a table.
 *
 * @param filters a scan may use them to skip work; Spark applies them all again
 */
record Request(StructType columns, List<Filter> filters) {
  /** Collects a request from Spark's optimizer. */
  static final class Builder implements SupportsPushDownRequiredColumns, SupportsPushDownFilters {
    private final Function<Request, Scan> scan;
    private StructType columns;
    private List<Filter> filters = List.of();

    Builder(StructType schema, Function<Request, Scan> scan) {
      this.scan = scan;
      columns = SparkTypes.querySchema(schema);
    }

    @Override
    public void pruneColumns(StructType required) {
      columns = required;
    }

    @Override
    public Filter[] pushFilters(Filter[] offered) {
      filters = List.of(offered);
      return offered;
    }

    @Override
    public Filter[] pushedFilters() {
      return new Filter[0];
    }

    @Override
    public Scan build() {
      return scan.apply(new Request(columns, filters));
    }
  }
}
