package io.gpext.jdbc;

import io.gpext.spark.Executions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.util.ThreadUtils;

/**
 * The PostgreSQL snapshots of one scan, held on the driver: one for each execution, taken when its
 * first task asks. Spark tells a scan nothing of its end, so a timer watches for that.
 */
public final class Snapshots {
  /** For work without an execution to watch, such as an RDD's, that ends before its last row. */
  private static final Duration IDLE = Duration.ofSeconds(30);

  private static final Set<Snapshots> HOLDING = ConcurrentHashMap.newKeySet();
  private static final ScheduledExecutorService TIMER =
      ThreadUtils.newDaemonSingleThreadScheduledExecutor("gpext-snapshots");

  @SuppressWarnings("UnusedVariable") // It runs for as long as the JVM.
  private static final Future<?> WATCH =
      TIMER.scheduleWithFixedDelay(
          () -> HOLDING.forEach(Snapshots::releaseEnded), 0, 100, TimeUnit.MILLISECONDS);

  private final SparkContext context;
  private final Database database;
  private final Relation relation;
  private final int partitions;
  private final Map<String, Held> held = new HashMap<>();

  private static final class Held {
    final Link link;
    final String id;
    final boolean watched;
    final BitSet finished = new BitSet();
    long lastBusy = System.nanoTime();

    Held(Link link, String id, boolean watched) {
      this.link = link;
      this.id = id;
      this.watched = watched;
    }
  }

  Snapshots(SparkContext context, Database database, Relation relation, int partitions) {
    this.context = context;
    this.database = database;
    this.relation = relation;
    this.partitions = partitions;
  }

  /** Lets go of the tables that an execution has read, so that it can overwrite them. */
  static void releaseAll(String execution) {
    HOLDING.forEach(snapshots -> snapshots.release(execution));
  }

  synchronized String acquire(String execution) {
    Held snapshot = held.computeIfAbsent(execution, this::export);
    HOLDING.add(this);
    return snapshot.id;
  }

  synchronized boolean finish(String execution, int partition) {
    Held snapshot = held.get(execution);
    if (snapshot != null && !snapshot.watched) {
      snapshot.finished.set(partition);
      if (snapshot.finished.cardinality() == partitions) {
        release(execution);
      }
    }
    return true;
  }

  /** Planning a query locks its tables against TRUNCATE, which no snapshot survives. */
  private Held export(String execution) {
    try {
      Link link = database.connect(Map.of());
      try {
        link.connection().setAutoCommit(false);
        link.execute(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY; SET LOCAL"
                + " idle_in_transaction_session_timeout = 0; SELECT 1 FROM "
                + relation.from()
                + relation.whereClause(List.of())
                + " LIMIT 0");
        return new Held(
            link,
            String.valueOf(link.text("SELECT pg_export_snapshot()")),
            Executions.isRunning(execution));
      } catch (SQLException e) {
        link.close();
        throw e;
      }
    } catch (SQLException e) {
      throw database.failure("Cannot take a snapshot of " + relation.name(), e);
    }
  }

  private synchronized void releaseEnded() {
    for (Map.Entry<String, Held> entry : Map.copyOf(held).entrySet()) {
      Held snapshot = entry.getValue();
      if (!context.isStopped() && context.statusTracker().getActiveJobIds().length > 0) {
        snapshot.lastBusy = System.nanoTime();
      }
      if (snapshot.watched
          ? !Executions.isRunning(entry.getKey())
          : System.nanoTime() - snapshot.lastBusy > IDLE.toNanos()) {
        release(entry.getKey());
      }
    }
  }

  private synchronized void release(String execution) {
    Held snapshot = held.remove(execution);
    if (snapshot != null) {
      snapshot.link.close();
    }
    if (held.isEmpty()) {
      HOLDING.remove(this);
    }
  }
}
