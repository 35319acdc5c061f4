package io.gpext.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  private static final int[] EDGES = {
    1, 'a', 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x10FFFF
  };

  @Test
  void agreesWithTheJdksDecoder() {
    Random random = new Random(5);
    for (int round = 0; round < 20_000; round++) {
      int[] codePoints =
          random.ints(1 + random.nextInt(300), 0, EDGES.length).map(i -> EDGES[i]).toArray();
      byte[] text = new String(codePoints, 0, codePoints.length).getBytes(UTF_8);
      assertThat(Utf8.countCodePoints(Bytes.padded(text), 0, text.length))
          .isEqualTo(codePoints.length);

      text[random.nextInt(text.length)] = (byte) (1 + random.nextInt(255));
      ByteBuffer input = ByteBuffer.wrap(text);
      boolean invalid =
          UTF_8.newDecoder().decode(input, CharBuffer.allocate(text.length), true).isError();
      assertThat(Utf8.firstInvalid(text, 0, text.length))
          .isEqualTo(invalid ? input.position() : -1);
    }
  }
}
