package io.gpext.jdbc;

import io.gpext.format.RowPrinter;
import io.gpext.value.TextBuffer;
import java.sql.SQLException;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Loads with COPY in text form, which fits a column of any type. */
final class CopyLoader implements Loader {
  private static final int CHUNK = 64 * 1024;

  private final CopyIn copy;
  private final RowPrinter printer;
  private final TextBuffer text = new TextBuffer();

  CopyLoader(Link link, Load load) throws SQLException {
    printer = RowPrinter.of(load.rows(), Map.of("format", "text"));
    copy =
        link.connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + load.table() + load.columnList() + " FROM STDIN");
  }

  @Override
  public void add(InternalRow row) throws SQLException {
    printer.print(row, text);
    if (text.length() >= CHUNK) {
      send();
    }
  }

  @Override
  public long finish() throws SQLException {
    send();
    return copy.endCopy();
  }

  private void send() throws SQLException {
    copy.writeToCopy(text.bytes(), 0, text.length());
    text.truncate(0);
  }
}
