package io.gpext.reject;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.gpext.error.GpextException;
import io.gpext.location.Storage;
import io.gpext.option.Option;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Writes one scan's directory in an error log: tasks the bad rows, the driver the summary. */
final class LogWriter implements Serializable {
  private final Storage storage;
  private final URI directory;
  private final ScanId scan;
  private transient @Nullable ScanReport summarised;
  private transient long revision;

  private interface Content {
    void write(JsonGenerator json) throws IOException;
  }

  LogWriter(Storage storage, Path log, ScanId scan) {
    this.storage = storage;
    this.scan = scan;
    directory = new Path(log, scan.id()).toUri();
  }

  /** Another attempt at the partition may write the same rows; the name keeps them single. */
  void writeSegment(int partition, long firstRow, List<BadRow> rows) {
    publish(
        LogFormat.segmentName(partition, firstRow, rows.size()),
        json -> {
          startScan(json);
          json.writeEndObject();
          for (BadRow row : rows) {
            writeRow(json, row);
          }
        });
  }

  /** Reports that arrive during one write are all covered by the next. */
  synchronized void writeSummary(Supplier<ScanReport> standing) {
    ScanReport report = standing.get();
    if (report.equals(summarised)) {
      return;
    }
    publish(
        LogFormat.summaryName(++revision),
        json -> {
          startScan(json);
          json.writeNumberField("rowsread", report.counts().read());
          json.writeNumberField("rowsrejected", report.counts().rejected());
          json.writeStringField("verdict", Option.spell(report.verdict()));
          json.writeStringField("errmsg", report.failure());
          json.writeEndObject();
        });
    summarised = report;
    Path outdated = new Path(new Path(directory), LogFormat.summaryName(revision - 1));
    try {
      storage.fileSystem(outdated).delete(outdated, false);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void startScan(JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeNumberField("version", LogFormat.VERSION);
    json.writeStringField("scanid", scan.id());
    json.writeStringField("cmdtime", scan.started().toString());
    json.writeStringField("relname", scan.table());
    json.writeStringField("runid", scan.runId());
  }

  private static void writeRow(JsonGenerator json, BadRow row) throws IOException {
    json.writeStartObject();
    json.writeStringField("filename", row.source());
    json.writeNumberField("linenum", row.line().getAsLong());
    if (row.offset() != BadRow.NO_OFFSET) {
      json.writeNumberField("bytenum", row.offset());
    }
    json.writeStringField("colname", row.column());
    json.writeStringField("errmsg", row.fault());
    json.writeStringField("rawdata", row.rawText());
    if (row.rawBytes() != null) {
      json.writeBinaryField("rawbytes", row.rawBytes());
    }
    json.writeEndObject();
  }

  private void publish(String name, Content content) {
    try {
      storage.publish(
          new Path(new Path(directory), name),
          out -> {
            try (JsonGenerator json = LogFormat.JSON.createGenerator(out)) {
              json.setRootValueSeparator(new SerializedString("\n"));
              content.write(json);
              json.writeRaw('\n');
            }
          });
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private GpextException failure(IOException cause) {
    return new GpextException(
        String.format(
            "Cannot write the error log %s: %s. errorLog must be a directory that the driver and"
                + " every executor can write to.",
            new Path(directory).getParent(), cause.getMessage()),
        cause);
  }
}
