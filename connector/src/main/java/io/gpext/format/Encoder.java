package io.gpext.format;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;

/** Turns rows into files of one format. It is made on the driver and sent to tasks. */
public interface Encoder extends Serializable {
  /** What the files' names end in. */
  String extension();

  /** What one thread needs to write file after file. */
  Files start();

  /** Opens one file at a time. */
  @FunctionalInterface
  interface Files {
    File open(OutputStream out) throws IOException;
  }

  /** A file being written. Closing it completes the file and closes its stream. */
  interface File extends Closeable {
    /** Returns false, having written nothing, if the file is full. The first row always fits. */
    boolean write(InternalRow row) throws IOException;
  }
}
