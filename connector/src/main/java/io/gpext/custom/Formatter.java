package io.gpext.custom;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A file format of your own: {@code format=custom} with {@code formatter} set to the class's name.
 * It only cuts bytes into fields of text, and joins them again. gpext converts the values, counts
 * bad rows and handles locations, compression and the commit.
 *
 * <p>The class needs a public constructor without parameters, and each task makes its own instance.
 * Both methods get the table's column names, and its {@code formatter.*} options without the
 * prefix.
 */
public interface Formatter {
  /** Starts on one whole file. gpext closes the stream. */
  default RecordSource read(InputStream in, List<String> columns, Map<String, String> options)
      throws IOException {
    throw new IOException(getClass().getName() + " cannot read");
  }

  /** Starts on one file. gpext closes the stream, after {@link RecordSink#finish}. */
  default RecordSink write(OutputStream out, List<String> columns, Map<String, String> options)
      throws IOException {
    throw new IOException(getClass().getName() + " cannot write");
  }

  /** The records of a file. */
  @FunctionalInterface
  interface RecordSource {
    /**
     * A field for each column, with null for NULL; null after the last record.
     *
     * @throws BadRecord once it has passed over a record that it cannot cut
     */
    @Nullable List<@Nullable String> next() throws IOException, BadRecord;
  }

  /** Takes the records of a file. */
  @FunctionalInterface
  interface RecordSink {
    void write(List<@Nullable String> fields) throws IOException;

    /** Writes what it holds back, and any trailer. */
    default void finish() throws IOException {}
  }

  /** A record that counts against the reject limit. Any other exception fails the scan. */
  final class BadRecord extends Exception {
    private final String raw;

    /** {@code raw} is the record as written, for the error log. */
    public BadRecord(String fault, String raw) {
      super(fault, null, false, false);
      this.raw = raw;
    }

    public String raw() {
      return raw;
    }
  }
}
