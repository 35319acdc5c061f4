package io.gpext.jdbc;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/**
 * What a task puts where.
 *
 * @param columns the table's columns as SQL, in the order of {@code rows}
 * @param typeNames what the database calls their types
 * @param rows the rows' types, once cast
 */
record Load(
    TableName table, List<String> columns, List<String> typeNames, StructType rows, int batchSize)
    implements Serializable {
  String columnList() {
    return " (" + String.join(", ", columns) + ")";
  }
}
