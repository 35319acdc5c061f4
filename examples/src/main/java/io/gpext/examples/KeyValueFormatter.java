package io.gpext.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpext.custom.Formatter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A custom format: lines such as {@code id=1;name=Ann}, with keys in any order. A column whose key
 * is missing is NULL. The option {@code formatter.separator} replaces the semicolon.
 */
public final class KeyValueFormatter implements Formatter {
  @Override
  public RecordSource read(InputStream in, List<String> columns, Map<String, String> options) {
    String separator = Pattern.quote(separator(options));
    BufferedReader lines = new BufferedReader(new InputStreamReader(in, UTF_8.newDecoder()));
    return () -> {
      String line = lines.readLine();
      if (line == null) {
        return null;
      }
      List<@Nullable String> fields = new ArrayList<>(Collections.nCopies(columns.size(), null));
      for (String pair : line.isEmpty() ? new String[0] : line.split(separator, -1)) {
        String[] keyAndValue = pair.split("=", 2);
        if (keyAndValue.length < 2 || !columns.contains(keyAndValue[0])) {
          throw new BadRecord("\"" + pair + "\" gives no column a value", line);
        }
        fields.set(columns.indexOf(keyAndValue[0]), keyAndValue[1]);
      }
      return fields;
    };
  }

  @Override
  public RecordSink write(OutputStream out, List<String> columns, Map<String, String> options) {
    String separator = separator(options);
    return fields -> {
      StringJoiner line = new StringJoiner(separator, "", "\n");
      for (int i = 0; i < fields.size(); i++) {
        String value = fields.get(i);
        if (value == null) {
          continue;
        } else if (value.contains(separator) || value.contains("\n") || value.contains("\r")) {
          throw new IOException("Column " + columns.get(i) + " holds a separator or a line break");
        }
        line.add(columns.get(i) + "=" + value);
      }
      out.write(line.toString().getBytes(UTF_8));
    };
  }

  private static String separator(Map<String, String> options) {
    return options.getOrDefault("separator", ";");
  }
}
