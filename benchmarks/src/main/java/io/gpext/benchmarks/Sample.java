package io.gpext.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPOutputStream;

/** How a shape's rows are written to files. The same settings always give the same bytes. */
final class Sample {
  final Shape shape;
  private final int rows;
  private int files = 1;
  private String delimiter = ",";
  private String newline = "\n";
  private UnaryOperator<String> protection = Sample::quoteIfNeeded;
  private Charset charset = UTF_8;
  private String extension = ".csv";
  private int badRowEvery = Integer.MAX_VALUE;

  Sample(Shape shape, int rows) {
    this.shape = shape;
    this.rows = rows;
  }

  Sample inFiles(int count) {
    files = count;
    return this;
  }

  Sample withCrLf() {
    newline = "\r\n";
    return this;
  }

  Sample allQuoted() {
    protection = Sample::quote;
    return this;
  }

  Sample asText() {
    delimiter = "|";
    protection = value -> value.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n");
    return this;
  }

  Sample encoded(String name) {
    charset = Charset.forName(name);
    return this;
  }

  Sample gzipped() {
    extension = ".csv.gz";
    return this;
  }

  Sample withBadRowEvery(int interval) {
    badRowEvery = interval;
    return this;
  }

  /** Writes the files unless an earlier run has. */
  Path writeTo(Path directory, double scale) throws IOException {
    if (!Files.exists(directory)) {
      Path partial =
          Files.createDirectories(directory.resolveSibling(directory.getFileName() + "~"));
      SplittableRandom random = new SplittableRandom(1);
      for (int file = 0; file < files; file++) {
        writeFile(
            partial.resolve(file + extension), Math.max(1, (int) (rows * scale / files)), random);
      }
      Files.move(partial, directory);
    }
    return directory;
  }

  private void writeFile(Path file, int count, SplittableRandom random) throws IOException {
    try (OutputStream bytes = Files.newOutputStream(file);
        OutputStream packed = extension.endsWith(".gz") ? new GZIPOutputStream(bytes) : bytes;
        Writer out = new BufferedWriter(new OutputStreamWriter(packed, charset))) {
      for (int row = 1; row <= count; row++) {
        String before = row % badRowEvery == 0 ? "x" : "";
        for (Shape.Column column : shape.columns()) {
          out.append(before).append(protection.apply(column.values().apply(random).toString()));
          before = delimiter;
        }
        out.append(newline);
      }
    }
  }

  private static String quoteIfNeeded(String value) {
    return value.chars().anyMatch(c -> c == ',' || c == '"' || c == '\n') ? quote(value) : value;
  }

  private static String quote(String value) {
    return '"' + value.replace("\"", "\"\"") + '"';
  }
}
