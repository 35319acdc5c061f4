package io.gpext.jdbc;

import io.gpext.record.RecordBuilder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Reads a query through a JDBC cursor. */
final class CursorSource implements RowSource {
  private final Dialect dialect;
  private final DbColumn[] columns;
  private final ResultSet rows;

  CursorSource(Link link, Dialect dialect, String query, List<DbColumn> columns, int fetchSize)
      throws SQLException {
    this.dialect = dialect;
    this.columns = columns.toArray(DbColumn[]::new);
    Statement statement = link.statement();
    statement.setFetchSize(fetchSize);
    rows = statement.executeQuery(query);
  }

  @Override
  public boolean next(RecordBuilder into) throws SQLException {
    if (!rows.next()) {
      return false;
    }
    for (int i = 0; i < columns.length; i++) {
      into.setField(i, dialect.fetch(rows, i + 1, columns[i]));
    }
    into.endRecord();
    return true;
  }
}
