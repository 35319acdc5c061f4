package io.gpext.record;

import java.io.IOException;
import java.io.InputStream;

/** A stream that is defined by its reads of many bytes. */
public abstract class BulkInputStream extends InputStream {
  @Override
  public abstract int read(byte[] into, int at, int room) throws IOException;

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xFF;
  }
}
