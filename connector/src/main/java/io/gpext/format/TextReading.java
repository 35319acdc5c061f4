package io.gpext.format;

import io.gpext.record.Layout;
import io.gpext.reject.TaskRejects;
import io.gpext.spark.SparkTypes;
import io.gpext.value.Parsers;
import io.gpext.value.Spelling;
import io.gpext.value.TextRule;
import io.gpext.value.ValueParser;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** All that a task needs to turn a text file into columns. */
public final class TextReading implements Serializable {
  /**
   * One of the columns that the files hold.
   *
   * @param neverNull whether the null marker is read as text
   */
  record Field(
      StructField column,
      Spelling spelling,
      @Nullable TextRule rule,
      boolean neverNull,
      NullWords nullWords)
      implements Serializable {
    ValueParser parser() {
      return rule == null ? Parsers.of(SparkTypes.declaredType(column), spelling) : rule.parser();
    }
  }

  final Layout layout;
  final Spelling spelling;
  final HeaderMatch headerMatch;
  final List<Field> fields;
  private final @Nullable CustomFormat custom;

  TextReading(
      Layout layout,
      Spelling spelling,
      HeaderMatch headerMatch,
      List<Field> fields,
      @Nullable CustomFormat custom) {
    this.custom = custom;
    this.layout = layout;
    this.spelling = spelling;
    this.headerMatch = headerMatch;
    this.fields = fields;
  }

  /** Whether an uncompressed file can be read in several splits. */
  public boolean isSplittable() {
    return custom == null && layout.isSplittable();
  }

  public BatchReader newReader(TaskRejects rejects) {
    return custom == null ? new TextReader(this, rejects) : new CustomReader(this, custom, rejects);
  }

  /** A good row has at least a delimiter or a line end for each field. */
  public long mostRowsIn(long bytes) {
    return bytes / (layout.syntax().fillsMissingFields() ? 1 : Math.max(1, fields.size())) + 1;
  }

  List<String> names() {
    return fields.stream().map(field -> field.column().name()).toList();
  }
}
