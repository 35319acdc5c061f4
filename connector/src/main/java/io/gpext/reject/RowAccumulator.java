package io.gpext.reject;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.util.AccumulatorV2;

/** A sum that counts each partition once, however often Spark reads it. */
final class RowAccumulator extends AccumulatorV2<Map.Entry<Integer, Long>, Long> {
  private final Map<Integer, Long> byPartition = new HashMap<>();
  private long sum;

  @Override
  public synchronized void add(Map.Entry<Integer, Long> rows) {
    long before = byPartition.getOrDefault(rows.getKey(), 0L);
    byPartition.merge(rows.getKey(), rows.getValue(), Math::max);
    sum += Math.max(0, rows.getValue() - before);
  }

  @Override
  public void merge(AccumulatorV2<Map.Entry<Integer, Long>, Long> other) {
    ((RowAccumulator) other).snapshot().entrySet().forEach(this::add);
  }

  @Override
  public synchronized Long value() {
    return sum;
  }

  @Override
  public synchronized boolean isZero() {
    return byPartition.isEmpty();
  }

  @Override
  public RowAccumulator copy() {
    RowAccumulator copy = new RowAccumulator();
    copy.merge(this);
    return copy;
  }

  @Override
  public RowAccumulator copyAndReset() {
    return new RowAccumulator();
  }

  @Override
  public synchronized void reset() {
    byPartition.clear();
    sum = 0;
  }

  private synchronized Map<Integer, Long> snapshot() {
    return new HashMap<>(byPartition);
  }
}
