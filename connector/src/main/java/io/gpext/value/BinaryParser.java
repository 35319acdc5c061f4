package io.gpext.value;

import io.gpext.record.Bytes;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;

/** PostgreSQL's bytea: {@code \x} and hex pairs, or text with {@code \\} and octal escapes. */
final class BinaryParser implements ValueParser.ToObject {
  @Override
  public byte[] parse(byte[] text, int start, int end) {
    boolean hex = end - start >= 2 && text[start] == '\\' && text[start + 1] == 'x';
    return hex ? parseHex(text, start + 2, end) : parseEscaped(text, start, end);
  }

  private static byte[] parseHex(byte[] text, int start, int end) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream((end - start) / 2);
    for (int at = Bytes.skipSpace(text, start, end);
        at < end;
        at = Bytes.skipSpace(text, at + 2, end)) {
      if (at + 1 == end || !HexFormat.isHexDigit(text[at]) || !HexFormat.isHexDigit(text[at + 1])) {
        throw new BadValue("is not binary data: \\x must be followed by pairs of hex digits");
      }
      bytes.write(HexFormat.fromHexDigit(text[at]) * 16 + HexFormat.fromHexDigit(text[at + 1]));
    }
    return bytes.toByteArray();
  }

  private static byte[] parseEscaped(byte[] text, int start, int end) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(end - start);
    int at = start;
    while (at < end) {
      if (text[at] != '\\') {
        bytes.write(text[at++]);
      } else if (at + 1 < end && text[at + 1] == '\\') {
        bytes.write('\\');
        at += 2;
      } else if (at + 3 < end && isOctalByte(text, at + 1)) {
        bytes.write(Integer.parseInt(Bytes.string(text, at + 1, at + 4), 8));
        at += 4;
      } else {
        throw new BadValue("is not binary data: a backslash must start \\\\ or \\000 to \\377");
      }
    }
    return bytes.toByteArray();
  }

  private static boolean isOctalByte(byte[] text, int at) {
    return (text[at] & ~3) == '0' && (text[at + 1] & ~7) == '0' && (text[at + 2] & ~7) == '0';
  }
}
