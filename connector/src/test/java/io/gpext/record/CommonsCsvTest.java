package io.gpext.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an independent writer prints, the scanner reads back, across many buffers. */
class CommonsCsvTest {
  private static final List<String> PIECES =
      List.of("a", "bc", "12", " ", ",", ";", "\"", "\n", "\r\n", "\r", "\\", "é", "数", "😀", "~");

  @ParameterizedTest
  @CsvSource({
    "',', MINIMAL, false, UTF-8",
    "',', ALL, false, UTF-8",
    "',', MINIMAL, true, UTF-8",
    "';~;', ALL, false, UTF-8",
    "';', MINIMAL, false, UTF-16LE",
    "';', ALL, true, GB18030"
  })
  void readsWhatCommonsCsvPrints(
      String delimiter, QuoteMode mode, boolean anywhere, String encoding) throws IOException {
    Random random = new Random(4);
    List<List<String>> rows = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    CSVFormat format = CSVFormat.RFC4180.builder().setDelimiter(delimiter).setQuoteMode(mode).get();
    try (CSVPrinter printer = new CSVPrinter(text, format)) {
      for (int i = 0; i < 30_000; i++) {
        rows.add(Stream.generate(() -> randomValue(random)).limit(5).toList());
        printer.printRecord(rows.get(i));
      }
    }
    Syntax syntax = Scans.syntax(delimiter, '"', '"', anywhere, "");
    Layout layout = new Layout(syntax, List.of(), false, null, encoding, 0, 0, 0, 1 << 20);

    List<Scans.Scanned> scanned = Scans.whole(layout, text.toString().getBytes(encoding), 5);

    assertThat(scanned).hasSameSizeAs(rows);
    for (int i = 0; i < rows.size(); i++) {
      assertThat(scanned.get(i).flaw()).isNull();
      assertThat(scanned.get(i).fields().stream().map(field -> Objects.toString(field, "")))
          .containsExactlyElementsOf(rows.get(i));
    }
  }

  private static String randomValue(Random random) {
    return random
        .ints(random.nextInt(6), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(Collectors.joining());
  }
}
