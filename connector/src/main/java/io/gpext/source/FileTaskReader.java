package io.gpext.source;

import io.gpext.error.GpextException;
import io.gpext.format.TextReader;
import io.gpext.record.TextFile;
import io.gpext.reject.TaskRejects;
import io.gpext.spark.Tasks;
import java.io.IOException;
import java.util.Iterator;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads a task's splits one after another. A batch never spans two. */
final class FileTaskReader implements PartitionReader<ColumnarBatch> {
  private final FileReaders scan;
  private final Iterator<FileSplit> splits;
  private final TaskRejects rejects;
  private final TextReader reader;
  private ColumnarBatch batch = new ColumnarBatch(new ColumnVector[0]);
  private @Nullable FileSplit split;
  private TextReader.@Nullable Batches batches;

  FileTaskReader(FileReaders scan, FileTask task) {
    this.scan = scan;
    splits = task.splits().iterator();
    rejects = scan.rejects().forPartition(task.index());
    reader = new TextReader(scan.reading(), rejects);
  }

  @Override
  public boolean next() {
    try {
      int rows = batches == null ? 0 : batches.next();
      while (rows == 0 && splits.hasNext()) {
        rows = open(splits.next()).next();
      }
      batch.setNumRows(rows);
      if (rows == 0) {
        batches = null;
        Tasks.unsetInputFile();
        rejects.finish();
      }
      return rows > 0;
    } catch (IOException e) {
      Object place = split == null ? "a file" : split.file().path();
      throw new GpextException("Cannot read " + place + ": " + e, e);
    }
  }

  private TextReader.Batches open(FileSplit next) throws IOException {
    split = next;
    TextFile file = next.file().open(scan.storage());
    TextReader.Batches opened =
        reader.open(file, next.split(), scan.exchangeFor(next.file().uri()));
    batches = opened;
    batch = new ColumnarBatch(scan.columns().vectors(next, opened::vector, () -> batch.numRows()));
    Tasks.setInputFile(next.file().uri().toString(), next.split().start(), next.split().length());
    return opened;
  }

  @Override
  public ColumnarBatch get() {
    return batch;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return rejects.metrics();
  }

  @Override
  public void close() throws IOException {
    try (reader) {
      Tasks.unsetInputFile();
      rejects.close();
    }
  }
}
