package io.gpext.record;

import java.io.IOException;
import java.io.InputStream;

/** The bytes of one file, already decompressed. */
public interface TextFile {
  /** What messages and the error log call the file. */
  String name();

  /** Only a file that is read in several splits is opened at an offset other than 0. */
  InputStream open(long offset) throws IOException;
}
