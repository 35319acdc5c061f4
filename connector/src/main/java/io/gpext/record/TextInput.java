package io.gpext.record;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** Reads a UTF-8 file as it is. {@link TranscodingInput} reads any other as if it were one. */
class TextInput implements Closeable {
  private final InputStream stream;
  private long offset;

  TextInput(InputStream stream, long offset) {
    this.stream = stream;
    this.offset = offset;
  }

  /**
   * Reads some text, and returns how many bytes of it, or -1 at the end.
   *
   * @param pause an offset in the file that no single read crosses
   */
  int read(byte[] into, int at, int room, long pause) throws IOException {
    int read = stream.read(into, at, offset < pause ? (int) Math.min(room, pause - offset) : room);
    offset += Math.max(read, 0);
    return read;
  }

  /** The offset in the file that follows the text read so far. */
  long offset() {
    return offset;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
