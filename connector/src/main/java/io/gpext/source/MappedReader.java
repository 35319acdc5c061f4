package io.gpext.source;

import io.gpext.reject.Accountable;
import io.gpext.reject.BadRow;
import io.gpext.spark.RowProgram;
import io.gpext.spark.Scala;
import io.gpext.spark.Tasks;
import java.io.IOException;
import java.util.function.IntFunction;
import org.apache.commons.csv.CSVFormat;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.LongAccumulator;
import org.jspecify.annotations.Nullable;

/** Runs a {@link RowProgram} over another reader's rows or batches. */
final class MappedReader implements PartitionReader<InternalRow> {
  private final Factory scan;
  private final PartitionReader<?> source;
  private final Accountable account;
  private final RowProgram.Runner program;
  private IntFunction<InternalRow> batch = row -> InternalRow.empty();
  private int size;
  private int next;
  private long seen;
  private @Nullable InternalRow current;

  record Factory(
      PartitionReaderFactory source,
      StructType input,
      RowProgram program,
      LongAccumulator unselected)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition task) {
      return new MappedReader(
          this,
          source.supportColumnarReads(task)
              ? source.createColumnarReader(task)
              : source.createReader(task));
    }
  }

  private MappedReader(Factory scan, PartitionReader<?> source) {
    this.scan = scan;
    this.source = source;
    account = (Accountable) source;
    program = scan.program.start(TaskContext.getPartitionId());
  }

  @Override
  public boolean next() throws IOException {
    current = null;
    while (current == null && (next < size || fetch())) {
      seen++;
      current = map(next++);
    }
    return current != null;
  }

  private boolean fetch() throws IOException {
    Tasks.stopIfKilled();
    while (source.next()) {
      Object fetched = source.get();
      batch =
          fetched instanceof ColumnarBatch columns ? columns::getRow : row -> (InternalRow) fetched;
      size = fetched instanceof ColumnarBatch columns ? columns.numRows() : 1;
      next = 0;
      if (size > 0) {
        return true;
      }
    }
    return false;
  }

  /** A row that a filter drops counts as neither good nor bad. */
  private @Nullable InternalRow map(int row) {
    try {
      InternalRow mapped = program.apply(batch.apply(row));
      if (mapped == null) {
        account.rejects().accept(-1);
        scan.unselected.add(1);
      }
      return mapped;
    } catch (RowProgram.Misfit misfit) {
      String fault =
          (misfit.column() == null ? "" : "column " + misfit.column() + ": ") + misfit.getMessage();
      account.rejects().accept(-1);
      account
          .rejects()
          .reject(
              account
                  .asWritten(row, misfit.column(), fault)
                  .orElseGet(() -> asValues(row, misfit.column(), fault)));
      return null;
    }
  }

  private BadRow asValues(int row, @Nullable String column, String fault) {
    Row values = (Row) CatalystTypeConverters.convertToScala(batch.apply(row).copy(), scan.input);
    long number = seen;
    String raw = CSVFormat.RFC4180.format(Scala.list(values.toSeq()).toArray());
    return new BadRow(
        account.source(), () -> number, BadRow.NO_OFFSET, column, fault, raw, null, () -> "");
  }

  @Override
  public @Nullable InternalRow get() {
    return current;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
