package io.gpext.spark;

import io.gpext.error.GpextException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.optimizer.PushDownPredicates;
import org.apache.spark.sql.catalyst.optimizer.PushPredicateThroughNonJoin;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.runtime.AbstractPartialFunction;

/**
 * A DataFrame's selects and filters, taken out of Spark's plan so that a reader can run them row by
 * row, and learn which row fails. Every cast in them fails rather than yielding NULL.
 */
public final class RowProgram implements Serializable {
  /** A filter has one expression and no names. */
  private record Step(List<Expression> expressions, List<String> names) implements Serializable {}

  /** A row that an expression cannot take. */
  public static final class Misfit extends Exception {
    private final @Nullable String column;

    Misfit(@Nullable String column, Exception cause) {
      // Spark's further sentences tell how to turn the check off.
      super(
          String.valueOf(cause.getMessage())
              .replaceFirst("^\\[[A-Z_.]+] ", "")
              .replaceFirst("(?s)(\\. [A-Z]|\\.? SQLSTATE|\\.?\n).*|\\.$", ""),
          null,
          false,
          false);
      this.column = column;
    }

    public @Nullable String column() {
      return column;
    }
  }

  /** For one thread. */
  @FunctionalInterface
  public interface Runner {
    /** Null if a filter drops the row. The next call overwrites the result. */
    @Nullable InternalRow apply(InternalRow row) throws Misfit;
  }

  private final List<Step> steps = new ArrayList<>();
  private final StructType output;

  /** The session must be a copy, since this changes its settings. */
  public static RowProgram of(
      SparkSession session, StructType input, UnaryOperator<Dataset<Row>> mapping) {
    // A filter that moved ahead of a cast would take that cast's failure for its own.
    session
        .conf()
        .set(
            "spark.sql.optimizer.excludedRules",
            PushDownPredicates.ruleName() + "," + PushPredicateThroughNonJoin.ruleName());
    return SQLConf.withExistingConf(
        session.sessionState().conf(), () -> new RowProgram(session, input, mapping));
  }

  private RowProgram(SparkSession session, StructType input, UnaryOperator<Dataset<Row>> mapping) {
    Dataset<Row> mapped =
        mapping.apply(
            session.createDataFrame(
                JavaSparkContext.fromSparkContext(session.sparkContext()).<Row>emptyRDD(), input));
    output = mapped.schema().asNullable();
    add(
        session
            .sessionState()
            .optimizer()
            .execute(
                mapped
                    .queryExecution()
                    .analyzed()
                    .transformAllExpressions(new WideComparisons())
                    .transformAllExpressions(new StrictCasts())));
  }

  public StructType output() {
    return output;
  }

  /** Whether it only picks columns and adds constants, and so cannot fail. */
  public boolean isPlain() {
    return steps.stream()
        .allMatch(
            step ->
                !step.names.isEmpty()
                    && step.expressions.stream()
                        .allMatch(e -> e instanceof BoundReference || e instanceof Literal));
  }

  public Runner start(int partition) {
    Runner runner = row -> row;
    for (Step step : steps) {
      Runner before = runner;
      Runner next = step.names.isEmpty() ? filter(step, partition) : projection(step, partition);
      runner =
          row -> {
            InternalRow passed = before.apply(row);
            return passed == null ? null : next.apply(passed);
          };
    }
    return runner;
  }

  private void add(LogicalPlan plan) {
    if (plan instanceof Project project) {
      add(project.child());
      List<NamedExpression> columns = Scala.list(project.projectList());
      steps.add(
          new Step(
              columns.stream()
                  .map(
                      column ->
                          bind(
                              column instanceof Alias alias ? alias.child() : (Expression) column,
                              project.child()))
                  .toList(),
              columns.stream().map(NamedExpression::name).toList()));
    } else if (plan instanceof Filter filter) {
      add(filter.child());
      steps.add(new Step(List.of(bind(filter.condition(), filter.child())), List.of()));
    } else if (plan instanceof LocalRelation none && none.data().isEmpty()) {
      steps.add(new Step(List.of(Literal.FalseLiteral()), List.of()));
    } else if (!(plan instanceof LogicalRDD)) {
      throw notOnOneRow();
    }
  }

  private static Expression bind(Expression expression, LogicalPlan input) {
    Expression bound =
        BindReferences.bindReference(
            expression, package$.MODULE$.AttributeSeq(input.output()), false);
    if (bound.find(part -> part instanceof Unevaluable).isDefined()) {
      throw notOnOneRow();
    }
    return bound;
  }

  private static GpextException notOnOneRow() {
    return new GpextException(
        "An expression of a load can look only at its own row: no subquery, aggregate or Python"
            + " function.");
  }

  private static Runner filter(Step step, int partition) {
    BasePredicate predicate = Predicate.create(step.expressions.get(0));
    predicate.initialize(partition);
    return row -> {
      try {
        return predicate.eval(row) ? row : null;
      } catch (Exception e) { // Scala throws checked exceptions undeclared.
        throw new Misfit(null, e);
      }
    };
  }

  /** To name the column that failed, it tries each alone. */
  private static Runner projection(Step step, int partition) {
    UnsafeProjection all = project(step.expressions, partition);
    Map<Integer, UnsafeProjection> alone = new HashMap<>();
    return row -> {
      try {
        return all.apply(row);
      } catch (Exception any) {
        for (int i = 0; i < step.names.size(); i++) {
          try {
            alone
                .computeIfAbsent(i, at -> project(step.expressions.subList(at, at + 1), partition))
                .apply(row);
          } catch (Exception own) {
            throw new Misfit(step.names.get(i), own);
          }
        }
        throw new Misfit(null, any);
      }
    };
  }

  private static UnsafeProjection project(List<Expression> expressions, int partition) {
    UnsafeProjection projection = UnsafeProjection.create(Scala.seq(expressions));
    projection.initialize(partition);
    return projection;
  }

  /** Spark casts text to the type of the integer that it is compared with, which 1.5 fails. */
  private static final class WideComparisons
      extends AbstractPartialFunction<Expression, Expression> {
    @Override
    public boolean isDefinedAt(Expression expression) {
      return expression instanceof BinaryComparison
          && Scala.list(expression.children()).stream().anyMatch(WideComparisons::isCoercedText);
    }

    @Override
    public <A extends Expression, B> B applyOrElse(A expression, scala.Function1<A, B> otherwise) {
      if (!isDefinedAt(expression)) {
        return otherwise.apply(expression);
      }
      List<Expression> sides =
          Scala.list(expression.children()).stream()
              .map(side -> isCoercedText(side) ? ((Cast) side).child() : side)
              .<Expression>map(
                  side ->
                      new Cast(side, DecimalType.SYSTEM_DEFAULT(), Option.empty(), EvalMode.ANSI()))
              .toList();
      @SuppressWarnings("unchecked") // B is at least Expression.
      B wide = (B) expression.withNewChildren(Scala.seq(sides));
      return wide;
    }

    private static boolean isCoercedText(Expression side) {
      return side instanceof Cast cast
          && cast.child().dataType() instanceof StringType
          && cast.dataType() instanceof IntegralType
          && cast.getTagValue(Cast.USER_SPECIFIED_CAST()).isEmpty();
    }
  }

  private static final class StrictCasts extends AbstractPartialFunction<Expression, Expression> {
    @Override
    public boolean isDefinedAt(Expression expression) {
      return expression instanceof Cast cast
          && cast.evalMode().equals(EvalMode.LEGACY())
          && Cast.canAnsiCast(cast.child().dataType(), cast.dataType());
    }

    @Override
    public <A extends Expression, B> B applyOrElse(A expression, scala.Function1<A, B> otherwise) {
      if (!isDefinedAt(expression)) {
        return otherwise.apply(expression);
      }
      Cast cast = (Cast) expression;
      @SuppressWarnings("unchecked") // B is at least Expression.
      B strict = (B) new Cast(cast.child(), cast.dataType(), cast.timeZoneId(), EvalMode.ANSI());
      return strict;
    }
  }
}
