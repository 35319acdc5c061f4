package io.gpext.it;

import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;

import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Makes tasks go wrong in the middle of their input. */
final class Faults {
  enum Kind {
    THROW,
    KILL_EXECUTOR
  }

  private Faults() {}

  /** A filter that keeps every row, but strikes a task's first attempt where a condition holds. */
  static Column onFirstAttempt(Kind kind, String condition) {
    UDF1<Boolean, Boolean> strike =
        holds -> {
          if (holds && TaskContext.get().attemptNumber() == 0) {
            if (kind == Kind.KILL_EXECUTOR) {
              Runtime.getRuntime().halt(1);
            }
            throw new IllegalStateException("An injected fault");
          }
          return true;
        };
    return udf(strike, DataTypes.BooleanType).asNondeterministic().apply(expr(condition));
  }
}
