package io.gpext.record;

import java.util.Arrays;

/**
 * Lists the positions of up to four byte values, so that a scanner visits only the bytes that can
 * mean something. This is the innermost loop of every read; {@code benchmarks} keeps it honest.
 */
final class Marks {
  private static final int CHUNK = 8192;
  private static final int BLOCK = Long.SIZE;

  /** Multiplying by this moves the high bit of each byte into the top byte. */
  private static final long GATHER = 0x0002040810204081L;

  private final byte[] flags = new byte[CHUNK];
  private final int[] positions = new int[CHUNK + BLOCK];
  private byte first;
  private byte second;
  private byte third;
  private byte fourth;
  private byte[] text = {};
  private int searched;
  private int limit;
  private int cursor;
  private int count;

  /** Values that are {@link Syntax#OFF} are not sought; the first must be a byte. */
  void seek(int a, int b, int c, int d) {
    first = (byte) a;
    second = (byte) (b == Syntax.OFF ? a : b);
    third = (byte) (c == Syntax.OFF ? a : c);
    fourth = (byte) (d == Syntax.OFF ? a : d);
  }

  void start(byte[] newText, int from, int to) {
    text = newText;
    searched = from;
    limit = to;
    cursor = 0;
    count = 0;
  }

  /** The next marked position, and after the last one the limit, again and again. */
  int next() {
    if (cursor == count) {
      refill();
    }
    return positions[cursor++];
  }

  /** Drops the marks before a position, which is at most the limit. */
  void skipTo(int position) {
    int at;
    do {
      at = next();
    } while (at < position);
    cursor--;
  }

  private void refill() {
    cursor = 0;
    count = 0;
    while (count == 0 && searched < limit) {
      int length = Math.min(CHUNK, limit - searched);
      System.arraycopy(text, searched, flags, 0, length);
      flag(flags, length, first, second, third, fourth);
      Arrays.fill(flags, length, (length + BLOCK - 1) & -BLOCK, (byte) 0);
      count = list(flags, length, searched, positions);
      searched += length;
    }
    if (count == 0) {
      positions[count++] = limit;
    }
  }

  /**
   * Sets the high bit of each byte that is sought, and clears it in the others. HotSpot turns this
   * loop into SIMD instructions only while it has no branch and works in place.
   */
  private static void flag(byte[] bytes, int length, byte a, byte b, byte c, byte d) {
    for (int i = 0; i < length; i++) {
      int x = bytes[i];
      int offA = x ^ a;
      int offB = x ^ b;
      int offC = x ^ c;
      int offD = x ^ d;
      bytes[i] = (byte) ~((offA | -offA) & (offB | -offB) & (offC | -offC) & (offD | -offD));
    }
  }

  private static int list(byte[] flags, int length, int origin, int[] positions) {
    int count = 0;
    for (int block = 0; block < length; block += BLOCK) {
      long bits = 0;
      for (int i = 0; i < BLOCK; i += Long.BYTES) {
        bits |= ((Bytes.word(flags, block + i) & Bytes.HIGH_BITS) * GATHER) >>> 56 << i;
      }
      int at = count;
      count += Long.bitCount(bits);
      // Writing a few positions too many costs less than a branch for each.
      for (; at < count; at += 6) {
        for (int i = 0; i < 6; i++) {
          positions[at + i] = origin + block + Long.numberOfTrailingZeros(bits);
          bits &= bits - 1;
        }
      }
    }
    return count;
  }
}
