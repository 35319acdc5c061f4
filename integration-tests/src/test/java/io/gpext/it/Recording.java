package io.gpext.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;

/** Traffic between two Greenplum 6.24.3 segments and its gpfdist, which served /data. */
record Recording(String name, JsonNode json) {
  static Stream<Recording> all() throws IOException {
    try (Stream<Path> files =
        Files.list(Sparks.ROOT.resolve("integration-tests/src/test/resources/gpfdist"))) {
      List<Recording> all = new ArrayList<>();
      for (Path file : files.sorted().toList()) {
        all.add(
            new Recording(
                file.getFileName().toString(), new ObjectMapper().readTree(file.toFile())));
      }
      return all.stream();
    }
  }

  /** A request or a response as it went over the wire. */
  static byte[] wire(JsonNode message) throws IOException {
    StringBuilder head = new StringBuilder();
    message.path("head").forEach(line -> head.append(line.asText()).append("\r\n"));
    return ArrayUtils.addAll((head + "\r\n").getBytes(UTF_8), message.path("body").binaryValue());
  }

  Map<String, byte[]> files(String key) throws IOException {
    Map<String, byte[]> files = new TreeMap<>();
    for (Iterator<String> names = json.path(key).fieldNames(); names.hasNext(); ) {
      String file = names.next();
      files.put(file, json.path(key).path(file).binaryValue());
    }
    return files;
  }

  @Override
  public String toString() {
    return name;
  }
}
