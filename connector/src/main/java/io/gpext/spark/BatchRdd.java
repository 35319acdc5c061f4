package io.gpext.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.executor.InputMetrics;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import scala.Function0;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/** Runs a V2 scan where Spark asks for an RDD. Spark's own class for this differs by version. */
public final class BatchRdd extends RDD<InternalRow> {
  private final transient InputPartition[] inputs;
  private final PartitionReaderFactory readers;

  private record Part(int index, InputPartition input) implements Partition {}

  public BatchRdd(SparkContext context, Batch batch) {
    super(context, Scala.seq(List.of()), ClassTag.apply(InternalRow.class));
    inputs = batch.planInputPartitions();
    readers = batch.createReaderFactory();
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, inputs.length)
        .mapToObj(index -> new Part(index, inputs[index]))
        .toArray(Partition[]::new);
  }

  @Override
  public scala.collection.immutable.List<String> getPreferredLocations(Partition part) {
    return Scala.seq(List.of(((Part) part).input().preferredLocations()));
  }

  @Override
  public Iterator<InternalRow> compute(Partition part, TaskContext task) {
    InputPartition input = ((Part) part).input();
    return new Rows(
        readers.supportColumnarReads(input)
            ? readers.createColumnarReader(input)
            : readers.createReader(input),
        task);
  }

  private static final class Rows extends AbstractIterator<InternalRow>
      implements TaskCompletionListener {
    private final PartitionReader<?> reader;
    private final InputMetrics metrics;
    private final Function0<Object> bytesRead =
        SparkHadoopUtil.get().getFSBytesReadOnThreadCallback();
    private java.util.Iterator<InternalRow> rows = Collections.emptyIterator();
    private boolean ended;

    Rows(PartitionReader<?> reader, TaskContext task) {
      this.reader = reader;
      metrics = task.taskMetrics().inputMetrics();
      task.addTaskCompletionListener(this);
    }

    @Override
    public boolean hasNext() {
      while (!rows.hasNext() && !ended) {
        Tasks.stopIfKilled();
        try {
          ended = !reader.next();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        if (!ended) {
          take(reader.get());
        }
      }
      return !ended;
    }

    private void take(Object read) {
      if (read instanceof ColumnarBatch batch) {
        metrics.incRecordsRead(batch.numRows());
        rows = batch.rowIterator();
      } else {
        metrics.incRecordsRead(1);
        rows = List.of((InternalRow) read).iterator();
      }
    }

    @Override
    public InternalRow next() {
      hasNext();
      return rows.next();
    }

    @Override
    public void onTaskCompletion(TaskContext task) {
      metrics.incBytesRead((Long) bytesRead.apply());
      try {
        reader.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
