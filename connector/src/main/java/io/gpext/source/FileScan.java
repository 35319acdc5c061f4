package io.gpext.source;

import io.gpext.error.GpextException;
import io.gpext.format.TextFormat;
import io.gpext.format.TextReading;
import io.gpext.location.Compression;
import io.gpext.location.FileFinder.Found;
import io.gpext.location.ListedFile;
import io.gpext.location.PartitionColumns;
import io.gpext.location.Storage;
import io.gpext.record.Split;
import io.gpext.reject.RejectMetrics;
import io.gpext.reject.ScanRejects;
import io.gpext.spark.RowFilters;
import io.gpext.spark.SessionSettings;
import io.gpext.spark.SparkTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One query's read of a table of files. It is planned once, however often Spark asks. */
final class FileScan implements Batch, SupportsReportStatistics {
  /** Text often shrinks this much, and Spark must not broadcast a table that only looks small. */
  private static final int COMPRESSION_RATIO = 8;

  private final FileTable table;
  private final TableSpec spec;
  private final Storage storage;
  private final ScanColumns columns;
  private final List<Filter> directoryFilters;
  private final List<Found> files;
  private final TextReading reading;
  private final FileTask[] tasks;
  private @Nullable FileReaders readers;

  FileScan(FileTable table, TableSpec spec, Request request) {
    this.table = table;
    this.spec = spec;
    storage = spec.storage();
    List<Found> all = spec.findFiles(storage);
    PartitionColumns directories = new PartitionColumns(table.schema(), all, spec.zone());
    columns = ScanColumns.of(table.schema(), directories.schema(), request.columns());
    StructType filterable = SparkTypes.querySchema(directories.schema());
    directoryFilters = RowFilters.over(filterable, request.filters());
    Predicate<InternalRow> wanted = RowFilters.all(filterable, directoryFilters);
    files = all.stream().filter(file -> wanted.test(directories.valuesOf(file))).toList();
    reading = new TextFormat(spec.options(), spec.settings()).reading(columns.inFiles());
    tasks = plan(directories);
    requireDeclaredDirectories(all);
  }

  private FileTask[] plan(PartitionColumns directories) {
    SessionSettings session = spec.settings();
    long target =
        FileTask.targetSize(files.stream().map(f -> f.status().getLen()).toList(), session);
    boolean splittable = reading.isSplittable();
    List<FileSplit> splits = new ArrayList<>();
    for (Found found : files) {
      ListedFile file = found.file();
      boolean whole = !splittable || file.compression() != Compression.NONE;
      int count =
          whole ? 1 : Math.toIntExact(Math.max(1, FileTask.divideUp(file.length(), target)));
      for (int index = 0; index < count; index++) {
        Split split = new Split(index, count, file.length());
        splits.add(
            new FileSplit(file, split, directories.valuesOf(found), found.hostsAt(split.start())));
      }
    }
    return FileTask.pack(splits, target, session.openCostInBytes());
  }

  private void requireDeclaredDirectories(List<Found> all) {
    for (Transform partition : table.partitioning()) {
      String name = partition.references()[0].fieldNames()[0];
      if (!all.isEmpty() && Arrays.asList(columns.inFiles().fieldNames()).contains(name)) {
        throw new GpextException(
            String.format(
                "The table is partitioned by %1$s, but %2$s lies in no directory named %1$s=value."
                    + " Move the file, or declare the table without that partition column.",
                name, all.get(0).status().getPath()));
      }
    }
  }

  @Override
  public StructType readSchema() {
    return columns.output();
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return tasks.clone();
  }

  @Override
  public synchronized PartitionReaderFactory createReaderFactory() {
    if (readers == null) {
      ScanRejects rejects =
          new ScanRejects(
              spec.session().sparkContext(),
              spec.options(),
              storage,
              spec.name(),
              tasks.length,
              table::onReport);
      readers = new FileReaders(storage.shared(), columns, reading, rejects);
    }
    return readers;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return RejectMetrics.declared();
  }

  @Override
  public Statistics estimateStatistics() {
    long bytes =
        files.stream()
            .map(Found::file)
            .mapToLong(
                f -> f.length() * (f.compression() == Compression.NONE ? 1 : COMPRESSION_RATIO))
            .sum();
    double share = (double) widthOf(readSchema()) / widthOf(table.schema());
    return new Size(OptionalLong.of((long) (bytes * Math.min(1, share))), OptionalLong.empty());
  }

  private static int widthOf(StructType row) {
    return Long.BYTES + row.defaultSize();
  }

  private record Size(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  @Override
  public String description() {
    return "gpext, Files: " + files.size() + ", PartitionFilters: " + directoryFilters;
  }
}
