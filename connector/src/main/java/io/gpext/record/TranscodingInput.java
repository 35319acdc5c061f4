package io.gpext.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;

/**
 * Turns a file in another encoding into UTF-8 ahead of the scanner, so that a trail byte is never
 * taken for a delimiter. Bytes that do not decode are carried along (see {@link SourceBytes}) and
 * spoil only their own record.
 */
final class TranscodingInput extends TextInput {
  private static final int BUFFER = 32 * 1024;
  private static final int MOST_BYTES_PER_CHAR = 3;
  private static final int LONGEST_BAD_SEQUENCE = 4;

  private final CharsetDecoder decoder;
  private final CharsetEncoder encoder = UTF_8.newEncoder();

  /** How many bytes an ASCII character takes. */
  private final int unit;

  private final ByteBuffer source = ByteBuffer.allocate(BUFFER).limit(0);
  private final CharBuffer chars = CharBuffer.allocate(BUFFER);

  TranscodingInput(InputStream stream, long offset, SourceBytes encoding) {
    super(stream, offset);
    decoder = encoding.charset().newDecoder();
    unit = encoding.length(new byte[] {'a'}, 0, 1);
  }

  @Override
  int read(byte[] into, int at, int room, long pause) throws IOException {
    ByteBuffer text = ByteBuffer.wrap(into, at, room);
    while (text.position() == at) {
      chars.clear().limit(Math.min(BUFFER, room / MOST_BYTES_PER_CHAR - LONGEST_BAD_SEQUENCE));
      CoderResult result = decoder.decode(source, chars, false);
      if (encoder.encode(chars.flip(), text, false).isError()) {
        throw new IOException(decoder.charset() + " decoded to half a surrogate pair");
      }
      if (result.isError()) {
        // The decoder's own length could swallow a line end that follows half a character.
        carry(text, Math.min(result.length(), unit));
      } else if (text.position() == at) {
        boolean cutAtPause = super.offset() == pause && source.hasRemaining();
        if (cutAtPause || !fill(pause)) {
          if (!source.hasRemaining()) {
            return -1;
          }
          carry(text, 1);
        }
      }
    }
    return text.position() - at;
  }

  @Override
  long offset() {
    return super.offset() - source.remaining();
  }

  private boolean fill(long pause) throws IOException {
    source.compact();
    int read = super.read(source.array(), source.position(), source.remaining(), pause);
    source.position(source.position() + Math.max(read, 0)).flip();
    return read >= 0;
  }

  private void carry(ByteBuffer text, int count) {
    for (int i = 0; i < count; i++) {
      SourceBytes.putUndecoded(text, source.get());
    }
  }
}
