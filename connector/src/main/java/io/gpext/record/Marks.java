package io.gpext.record;

import java.util.Arrays;

/**
 * Lists the positions of up to four byte values, so that a scanner visits only the bytes that can
 * mean something. This is the innermost loop of every read; {@code benchmarks} keeps it honest.
 */
final class Marks {
  private static final int CHUNK = 8192;
  private static final int BLOCK = Long.SIZE;
  private static final int STRIDE = 12;

  /** Multiplying by this moves the high bit of each byte into the top byte. */
  private static final long GATHER = 0x0002040810204081L;

  private final byte[] flags = new byte[CHUNK];
  private byte first;
  private byte second;
  private byte third;
  private byte fourth;
  private byte[] text = {};
  private int searched;
  private int limit;

  // The marks from cursor to count are still to come. A tight loop may take them directly.
  final int[] positions = new int[CHUNK + BLOCK];
  int cursor;
  int count;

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
    return cursor < count || refill() ? positions[cursor++] : limit;
  }

  /** Drops the marks before a position. */
  void skipTo(int position) {
    while ((cursor < count || refill()) && positions[cursor] < position) {
      cursor++;
    }
  }

  private boolean refill() {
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
    return count > 0;
  }

  /**
   * Sets the high bit of each byte that is sought, and clears it in the others. HotSpot turns this
   * loop into SIMD instructions only in this very form: in place, with no branch and no negation.
   */
  private static void flag(byte[] bytes, int length, byte a, byte b, byte c, byte d) {
    for (int i = 0; i < length; i++) {
      int x = bytes[i];
      int p = x ^ a;
      int q = x ^ b;
      int r = x ^ c;
      int s = x ^ d;
      bytes[i] = (byte) (((p - 1) & ~p) | ((q - 1) & ~q) | ((r - 1) & ~r) | ((s - 1) & ~s));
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
      do {
        for (int i = 0; i < STRIDE; i++) {
          positions[at + i] = origin + block + Long.numberOfTrailingZeros(bits);
          bits &= bits - 1;
        }
        at += STRIDE;
      } while (bits != 0);
    }
    return count;
  }
}
