package io.gpext.source;

import io.gpext.format.TextReading;
import io.gpext.location.Storage;
import io.gpext.record.SplitFacts;
import io.gpext.reject.ScanRejects;
import io.gpext.spark.DriverHandle;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What the tasks of one scan of text files share. */
record FileReaders(
    Storage storage,
    ScanColumns columns,
    TextReading reading,
    ScanRejects rejects,
    DriverHandle<Map<URI, SplitFacts>> facts)
    implements PartitionReaderFactory {

  FileReaders(Storage storage, ScanColumns columns, TextReading reading, ScanRejects rejects) {
    this(storage, columns, reading, rejects, new DriverHandle<>(new ConcurrentHashMap<>()));
  }

  SplitFacts.Exchange exchangeFor(URI file) {
    return news ->
        facts.call(all -> all.computeIfAbsent(file, f -> SplitFacts.empty()).merge(news));
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new FileTaskReader(this, (FileTask) partition);
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException("Text files are read in batches");
  }
}
