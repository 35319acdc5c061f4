package io.gpext.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Cuts a file into blocks of whole records, unchanged, as a gpfdist server hands them out. */
public final class Blocks implements Closeable {
  /** A block grows beyond this only for a longer record. */
  private static final int USUAL_SIZE = 128 * 1024;

  /**
   * Where a block may end.
   *
   * @param quote {@link Syntax#OFF} for TEXT
   * @param terminator empty if anywhere
   * @param size the most bytes of a block, and so of a record
   */
  public record Rules(int quote, int escape, byte[] terminator, boolean dropsHeader, int size) {}

  /**
   * Part of an array that the next block overwrites.
   *
   * @param firstRecord from 1; 0 if the records were not counted
   */
  public record Block(byte[] text, int start, int end, long offset, long firstRecord) {}

  private final Rules rules;
  private final Window window;
  private final DelimitedScanner scanner;
  private String name = "";
  private long offset;
  private long records;

  public Blocks(Rules rules) {
    this.rules = rules;
    window = new Window(new SourceBytes(UTF_8), rules.size);
    byte[] none = {};
    Syntax syntax =
        new Syntax(
            none,
            rules.quote,
            rules.escape,
            true,
            none,
            none,
            false,
            false,
            false,
            false,
            false,
            false);
    Newline newline = isRaw() ? Newline.LF_OR_CRLF : new Newline(rules.terminator, false);
    scanner = new DelimitedScanner(syntax, newline, new BitSet(), new Marks());
  }

  public void open(TextFile file) throws IOException {
    window.open(file, 0, Window.NO_END);
    name = file.name();
    offset = 0;
    records = 0;
    if (rules.dropsHeader) {
      take(1);
    }
  }

  /** Null at the file's end. A last record gets the terminator that it lacks. */
  public @Nullable Block next() throws IOException {
    Block block = take(Long.MAX_VALUE);
    if (block == null || endsInTerminator(block.start, block.end)) {
      return block;
    }
    int length = block.end - block.start;
    byte[] ended = Arrays.copyOfRange(block.text, block.start, block.end + rules.terminator.length);
    System.arraycopy(rules.terminator, 0, ended, length, rules.terminator.length);
    return new Block(ended, 0, ended.length, block.offset, block.firstRecord);
  }

  private @Nullable Block take(long mostRecords) throws IOException {
    boolean counts = rules.quote != Syntax.OFF || mostRecords == 1;
    for (int reach = Math.min(rules.size, USUAL_SIZE);
        ;
        reach = (int) Math.min(2L * reach, rules.size)) {
      while (window.limit - window.position <= reach && !window.atEnd) {
        window.fill();
      }
      int start = window.position;
      int to = Math.min(window.limit, start + reach);
      window.lines = 0;
      int end =
          isRaw()
              ? to
              : counts ? scanner.endOfRecords(window, to, mostRecords) : endOfText(start, to);
      if (to == window.limit && window.lines < mostRecords) {
        end = to;
      }
      if (end > start) {
        Block block = new Block(window.text, start, end, offset, records < 0 ? 0 : records + 1);
        records = counts ? records + window.lines : -1;
        offset += end - start;
        window.position = end;
        return block;
      } else if (to == start) {
        return null;
      } else if (reach == rules.size) {
        throw new IOException("line too long in file " + name + " near (" + offset + " bytes)");
      }
    }
  }

  /** Some readers take an escaped line end for data, so a block ends at one only if it must. */
  private int endOfText(int start, int to) {
    int last = Bytes.lastIndexOf(window.text, start, to, rules.terminator);
    int at = last;
    while (at > start && window.text[at - 1] == rules.escape) {
      at = Bytes.lastIndexOf(window.text, start, at, rules.terminator);
    }
    return last < 0 ? start : (at < 0 ? last : at) + rules.terminator.length;
  }

  private boolean endsInTerminator(int start, int end) {
    return Bytes.startsWith(
        window.text, Math.max(start, end - rules.terminator.length), end, rules.terminator);
  }

  private boolean isRaw() {
    return rules.terminator.length == 0;
  }

  @Override
  public void close() throws IOException {
    window.close();
  }
}
