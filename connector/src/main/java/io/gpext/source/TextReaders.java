package io.gpext.source;

import io.gpext.format.TextReader;
import io.gpext.format.TextReading;
import io.gpext.location.Storage;
import io.gpext.record.SplitFacts;
import io.gpext.reject.ScanRejects;
import io.gpext.reject.TaskRejects;
import io.gpext.spark.DriverHandle;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What the tasks of one scan of text files share. */
record TextReaders(
    Storage storage,
    ScanColumns columns,
    TextReading reading,
    ScanRejects rejects,
    DriverHandle<Map<URI, SplitFacts>> facts)
    implements PartitionReaderFactory {

  TextReaders(Storage storage, ScanColumns columns, TextReading reading, ScanRejects rejects) {
    this(storage, columns, reading, rejects, new DriverHandle<>(new ConcurrentHashMap<>()));
  }

  private SplitFacts.Exchange exchangeFor(URI file) {
    return news ->
        facts.call(all -> all.computeIfAbsent(file, f -> SplitFacts.empty()).merge(news));
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    FileTask task = (FileTask) partition;
    TaskRejects taskRejects = rejects.forPartition(task.index());
    TextReader reader = new TextReader(reading, taskRejects);
    return new FileTaskReader<>(task, taskRejects) {
      private int rows;

      @Override
      Source<ColumnarBatch> open(FileSplit split) throws IOException {
        TextReader.Batches batches =
            reader.open(split.file().open(storage), split.split(), exchangeFor(split.file().uri()));
        ColumnarBatch batch =
            new ColumnarBatch(columns.vectors(split, batches::vector, () -> rows));
        return () -> {
          rows = batches.next();
          batch.setNumRows(rows);
          return rows == 0 ? null : batch;
        };
      }

      @Override
      void closeFile() throws IOException {
        reader.close();
      }
    };
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException("Text files are read in batches");
  }
}
