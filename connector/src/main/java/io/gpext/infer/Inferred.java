package io.gpext.infer;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table's columns, and the options that were decided with them. A schema is all that Spark keeps
 * of an inference, also in a catalog, so the options travel in its first column's metadata.
 */
public record Inferred(StructType columns, Map<String, String> options) {
  /** Stored with table definitions: an array of names and values in turn. */
  private static final String KEY = "gpext.options";

  public static Inferred unpack(StructType packed) {
    Map<String, String> options = new LinkedHashMap<>();
    if (packed.isEmpty() || !packed.fields()[0].metadata().contains(KEY)) {
      return new Inferred(packed, options);
    }
    String[] pairs = packed.fields()[0].metadata().getStringArray(KEY);
    for (int i = 0; i < pairs.length; i += 2) {
      options.put(pairs[i], pairs[i + 1]);
    }
    return new Inferred(changeFirst(packed, metadata -> metadata.remove(KEY)), options);
  }

  public StructType pack() {
    String[] pairs =
        options.entrySet().stream()
            .flatMap(option -> Stream.of(option.getKey(), option.getValue()))
            .toArray(String[]::new);
    return pairs.length == 0
        ? columns
        : changeFirst(columns, metadata -> metadata.putStringArray(KEY, pairs));
  }

  private static StructType changeFirst(StructType schema, UnaryOperator<MetadataBuilder> change) {
    StructField[] fields = schema.fields().clone();
    Metadata metadata =
        change.apply(new MetadataBuilder().withMetadata(fields[0].metadata())).build();
    fields[0] =
        new StructField(fields[0].name(), fields[0].dataType(), fields[0].nullable(), metadata);
    return new StructType(fields);
  }
}
