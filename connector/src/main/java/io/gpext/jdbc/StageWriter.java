package io.gpext.jdbc;

import io.gpext.spark.Projections;
import io.gpext.spark.Tasks;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Loads one task's rows into the staging table, in one transaction that also claims the partition.
 * Of several attempts only one can claim it, so the others' rows are rolled back.
 */
final class StageWriter implements DataWriter<InternalRow> {
  private static final String CONSTRAINT_VIOLATION = "23";

  private final Factory job;
  private final int partition;
  private final UnaryOperator<InternalRow> cast;
  private @Nullable Link link;
  private @Nullable Loader loader;
  private long rows;

  /** {@code input} is the rows' types before they are cast to the load's. */
  record Factory(
      Database database, String name, StructType input, Load load, List<Fit> fits, TableName claims)
      implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partition, long attempt) {
      return new StageWriter(this, partition);
    }
  }

  record Done() implements WriterCommitMessage {}

  private StageWriter(Factory job, int partition) {
    this.job = job;
    this.partition = partition;
    cast = Projections.casting(job.input(), job.load().rows(), job.database().zone());
  }

  @Override
  public void write(InternalRow row) {
    for (Fit fit : job.fits()) {
      fit.check(row);
    }
    try {
      if (loader == null) {
        loader = job.database().dialect().loader(link(), job.load());
      }
      loader.add(cast.apply(row));
      rows++;
    } catch (SQLException e) {
      throw job.database().failure("Cannot write to " + job.name(), e);
    }
  }

  @Override
  public WriterCommitMessage commit() {
    try {
      long taken = loader == null ? 0 : loader.finish();
      if (taken != rows) {
        throw new SQLException("The database took " + taken + " of " + rows + " rows");
      }
      if (claim()) {
        link().connection().commit();
      }
      Tasks.addOutput(rows, 0);
      return new Done();
    } catch (SQLException e) {
      throw job.database().failure("Cannot write to " + job.name(), e);
    }
  }

  private boolean claim() throws SQLException {
    try {
      link().execute("INSERT INTO " + job.claims() + " VALUES (" + partition + ")");
      return true;
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith(CONSTRAINT_VIOLATION)) {
        return false;
      }
      throw e;
    }
  }

  private Link link() throws SQLException {
    if (link == null) {
      link = job.database().connect(job.database().dialect().loadProperties());
      link.connection().setAutoCommit(false);
    }
    return link;
  }

  /** A rollback would wait for a COPY that is under way. */
  @Override
  public void abort() {
    try {
      if (link != null) {
        link.connection().abort(Runnable::run);
      }
    } catch (SQLException e) {
      throw job.database().failure("Cannot end the write to " + job.name(), e);
    }
  }

  @Override
  public void close() {
    if (link != null) {
      link.close();
    }
  }
}
