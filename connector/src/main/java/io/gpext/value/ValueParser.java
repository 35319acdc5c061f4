package io.gpext.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpext.record.Bytes;

/**
 * Reads one type's values from a range of UTF-8 that is followed by {@link Bytes#PADDING}, or
 * throws {@link BadValue}. There is one kind for each way that a {@link Column} keeps its values. A
 * parser may have state, so it belongs to one thread.
 */
public sealed interface ValueParser {
  /** For types that fit into 64 bits. Floating-point numbers are given as a double's bits. */
  @FunctionalInterface
  non-sealed interface ToLong extends ValueParser {
    long parse(byte[] text, int start, int end);
  }

  /** For any other type; gives the object that Spark uses for it internally. */
  @FunctionalInterface
  non-sealed interface ToObject extends ValueParser {
    Object parse(byte[] text, int start, int end);

    default Object parse(String text) {
      byte[] bytes = text.getBytes(UTF_8);
      return parse(Bytes.padded(bytes), 0, bytes.length);
    }
  }

  /** For strings, which stay where they are. */
  record ToText(int maxLength, boolean padded) implements ValueParser {
    static final ToText UNLIMITED = new ToText(Integer.MAX_VALUE, false);
  }
}
