package io.gpext.record;

/**
 * Pieces together a field that had quotes or escapes. A value of one piece, as most quoted fields
 * are, stays where it is; any other is copied to the window's scratch space.
 */
final class FieldValue {
  private byte[] text = {};
  private int scratchStart;
  private int scratchEnd;
  private int start;
  private int end;

  void reset(byte[] newText, int scratch) {
    text = newText;
    scratchStart = scratch;
    scratchEnd = scratch;
    start = 0;
    end = 0;
  }

  void append(int from, int to) {
    if (start == end) {
      start = from;
      end = to;
    } else if (from < to) {
      moveToScratch();
      System.arraycopy(text, from, text, end, to - from);
      end += to - from;
      scratchEnd = end;
    }
  }

  void appendByte(int b) {
    moveToScratch();
    text[end++] = (byte) b;
    scratchEnd = end;
  }

  /** The finished value, after which the next one can begin. */
  long take() {
    long cell = Records.cell(start, end);
    start = 0;
    end = 0;
    return cell;
  }

  private void moveToScratch() {
    if (start < scratchStart) {
      int length = end - start;
      System.arraycopy(text, start, text, scratchEnd, length);
      start = scratchEnd;
      end = start + length;
    }
  }
}
