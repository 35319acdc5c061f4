package io.gpext.spark;

import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Picks columns out of rows with Spark's generated code. */
public final class Projections {
  private Projections() {}

  /** Its code is generated on first use, since most rows are in that form already. */
  public static Function<InternalRow, UnsafeRow> toUnsafe(StructType columns) {
    return new Function<>() {
      private @Nullable UnsafeProjection projection;

      @Override
      public UnsafeRow apply(InternalRow row) {
        if (projection == null) {
          projection = UnsafeProjection.create(columns);
        }
        return projection.apply(row);
      }
    };
  }

  /** The row that it returns is overwritten by the next call. */
  public static UnaryOperator<InternalRow> of(StructType input, List<String> columns) {
    if (columns.equals(List.of(input.fieldNames()))) {
      return row -> row;
    } else if (columns.isEmpty()) {
      return row -> InternalRow.empty();
    }
    List<Expression> references =
        columns.stream()
            .<Expression>map(
                name ->
                    new BoundReference(input.fieldIndex(name), input.apply(name).dataType(), true))
            .toList();
    UnsafeProjection projection = UnsafeProjection.create(Scala.seq(references));
    return projection::apply;
  }
}
