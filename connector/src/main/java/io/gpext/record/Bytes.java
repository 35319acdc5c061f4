package io.gpext.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Searches in byte arrays, eight bytes at a time where it pays. */
public final class Bytes {
  /** Text that is read by the word needs this many bytes, of any value, after its end. */
  public static final int PADDING = 16;

  public static final long ONES = 0x0101010101010101L;
  public static final long HIGH_BITS = 0x8080808080808080L;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  /** Eight bytes, the first of them in the lowest bits. */
  public static long word(byte[] bytes, int at) {
    return (long) WORDS.get(bytes, at);
  }

  public static void putWord(byte[] bytes, int at, long word) {
    WORDS.set(bytes, at, word);
  }

  /** The high bit of exactly those bytes of the word that equal {@code value}. */
  public static long matches(long word, int value) {
    long difference = word ^ (ONES * (value & 0xFF));
    return ~(((difference & ~HIGH_BITS) + ~HIGH_BITS) | difference) & HIGH_BITS;
  }

  public static int count(byte[] bytes, int from, int to, int value) {
    int count = 0;
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      count += Long.bitCount(matches(word(bytes, at), value));
    }
    for (; at < to; at++) {
      count += bytes[at] == (byte) value ? 1 : 0;
    }
    return count;
  }

  /** Counts occurrences that do not overlap. */
  public static int count(byte[] bytes, int from, int to, byte[] token) {
    if (token.length == 1) {
      return count(bytes, from, to, token[0]);
    }
    int count = 0;
    for (int at = indexOf(bytes, from, to, token);
        at >= 0;
        at = indexOf(bytes, at + token.length, to, token)) {
      count++;
    }
    return count;
  }

  /** The first position of {@code value}, or -1. */
  public static int indexOf(byte[] bytes, int from, int to, int value) {
    int at = from;
    while (at <= to - Long.BYTES && matches(word(bytes, at), value) == 0) {
      at += Long.BYTES;
    }
    for (; at < to; at++) {
      if (bytes[at] == (byte) value) {
        return at;
      }
    }
    return -1;
  }

  public static int indexOf(byte[] bytes, int from, int to, byte[] token) {
    int at = indexOf(bytes, from, to, token[0]);
    while (at >= 0 && !startsWith(bytes, at, to, token)) {
      at = indexOf(bytes, at + 1, to, token[0]);
    }
    return at;
  }

  public static int lastIndexOf(byte[] bytes, int from, int to, byte[] token) {
    for (int at = to - token.length; at >= from; at--) {
      if (bytes[at] == token[0] && startsWith(bytes, at, to, token)) {
        return at;
      }
    }
    return -1;
  }

  public static boolean startsWith(byte[] bytes, int from, int to, byte[] token) {
    if (to - from < token.length) {
      return false;
    }
    for (int i = 0; i < token.length; i++) {
      if (bytes[from + i] != token[i]) {
        return false;
      }
    }
    return true;
  }

  public static boolean equal(byte[] bytes, int from, int to, byte[] token) {
    return to - from == token.length && startsWith(bytes, from, to, token);
  }

  /** ASCII white space, as C's {@code isspace} has it. */
  public static boolean isSpace(int b) {
    return b == ' ' || (b >= '\t' && b <= '\r');
  }

  /** The first position from {@code from} on that holds no white space, or {@code to}. */
  public static int skipSpace(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && isSpace(bytes[at])) {
      at++;
    }
    return at;
  }

  /** Where the range ends without its trailing white space. */
  public static int trimSpace(byte[] bytes, int from, int to) {
    int end = to;
    while (end > from && isSpace(bytes[end - 1])) {
      end--;
    }
    return end;
  }

  public static String string(byte[] bytes, int from, int to) {
    return new String(bytes, from, to - from, UTF_8);
  }

  /** A copy that may be read by the word. */
  public static byte[] padded(byte[] bytes) {
    return Arrays.copyOf(bytes, bytes.length + PADDING);
  }
}
