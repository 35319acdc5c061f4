package io.gpext.source;

import io.gpext.format.TextFormat;
import io.gpext.location.PartitionColumns;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** A table of files. Each scan lists them anew, as an external table's would. */
final class FileTable extends GpextTable implements SupportsMetadataColumns {
  private final Transform[] partitioning;

  private FileTable(TableSpec spec, StructType schema, Transform[] partitioning) {
    super(spec, schema);
    this.partitioning = partitioning.clone();
  }

  /** A catalog table has just the columns declared for it; any other gains its directories'. */
  static FileTable of(TableSpec spec, StructType declared, Transform[] partitioning) {
    TextFormat format = new TextFormat(spec.options(), spec.settings());
    if (spec.inCatalog()) {
      return new FileTable(spec, declared, partitioning);
    }
    format.refuseWriteOptions();
    StructType schema = PartitionColumns.complete(declared, spec.findFiles(spec.storage()));
    return new FileTable(spec, schema, partitioning);
  }

  @Override
  Scan scan(TableSpec query, Request request) {
    return new FileScan(this, query, request);
  }

  @Override
  public Transform[] partitioning() {
    return partitioning.clone();
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return new MetadataColumn[] {new FileMetadata()};
  }
}
