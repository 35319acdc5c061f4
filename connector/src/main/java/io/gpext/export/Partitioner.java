package io.gpext.export;

import io.gpext.error.GpextException;
import io.gpext.error.Messages;
import io.gpext.spark.SparkText;
import io.gpext.spark.SparkTypes;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Divides a row's columns between {@code name=value} directories, named as by Spark, and files. */
public record Partitioner(StructType columns, List<String> partitionColumns, ZoneId zone)
    implements Serializable {
  public Partitioner {
    if (partitionColumns.size() == columns.size()) {
      throw new GpextException("No column is left for the files. Partition by fewer columns.");
    }
    for (String name : partitionColumns) {
      StructField column = columns.apply(name);
      if (SparkTypes.isNested(column.dataType()) || column.dataType() instanceof BinaryType) {
        throw new GpextException(
            "Cannot partition by "
                + name
                + ", which is of type "
                + column.dataType().sql()
                + ". Cast it to STRING.");
      }
    }
  }

  public StructType inFiles() {
    return new StructType(
        Arrays.stream(columns.fields())
            .filter(column -> !partitionColumns.contains(column.name()))
            .toArray(StructField[]::new));
  }

  /** The directory for a value, given as Spark holds it internally. */
  public String directoryName(String column, @Nullable Object value) {
    return namer(column).apply(value);
  }

  /** Gives the directories for a row of the partition columns, with a slash after each. */
  Function<InternalRow, String> directories() {
    List<Function<@Nullable Object, String>> namers =
        partitionColumns.stream().map(this::namer).toList();
    return values -> {
      StringBuilder path = new StringBuilder();
      for (int i = 0; i < namers.size(); i++) {
        Object value =
            values.isNullAt(i)
                ? null
                : values.get(i, columns.apply(partitionColumns.get(i)).dataType());
        path.append(namers.get(i).apply(value)).append('/');
      }
      return path.toString();
    };
  }

  private Function<@Nullable Object, String> namer(String column) {
    Function<Object, String> cast = SparkText.stringCast(columns.apply(column).dataType(), zone);
    return value -> {
      String text = value == null ? null : cast.apply(value);
      if (text != null
          && (text.isEmpty() || text.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME()))) {
        throw new GpextException(
            String.format(
                "Cannot write partition column %s: the directory for %s would read back as NULL."
                    + " Replace the value, or make it NULL with nullif.",
                column, Messages.quote(text)));
      }
      return ExternalCatalogUtils.getPartitionPathString(column, text);
    };
  }
}
