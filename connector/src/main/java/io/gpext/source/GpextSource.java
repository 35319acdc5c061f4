package io.gpext.source;

import io.gpext.spark.Scala;
import java.util.Map;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.SchemaRelationProvider;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * What Spark finds under the name {@code gpext}. Spark 3.5, and any Spark whose session catalog was
 * replaced, reaches catalog tables only through the V1 interfaces, hence {@link V1Relation}.
 */
public final class GpextSource
    implements DataSourceRegister, TableProvider, RelationProvider, SchemaRelationProvider {

  @Override
  public String shortName() {
    return "gpext";
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return TableSpec.ofV2(SparkSession.active(), options.asCaseSensitiveMap()).inferSchema();
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    return TableSpec.ofV2(SparkSession.active(), properties).table(schema, partitioning);
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> options) {
    TableSpec spec = TableSpec.ofV1(context.sparkSession(), Scala.javaMap(options));
    return new V1Relation(context, spec.table(spec.inferSchema(), new Transform[0]));
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    TableSpec spec = TableSpec.ofV1(context.sparkSession(), Scala.javaMap(options));
    return new V1Relation(context, spec.table(schema, new Transform[0]));
  }
}
