package io.gpext.export;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a job will change in its target, written before it changes anything. docs/export.md
 * describes the file.
 *
 * @param oldFiles relative to the target
 */
record Journal(
    int version,
    List<StagedFile> newFiles,
    List<String> oldFiles,
    String marker,
    boolean hadMarker) {
  static final int VERSION = 1;

  private static final String NAME = "_journal";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Empty if the job died before it had written the whole journal. */
  static Optional<Journal> read(Staging staging) throws IOException {
    JsonNode tree;
    try (InputStream stream = staging.fileSystem.open(staging.inDirectory(NAME))) {
      tree = JSON.readTree(stream);
    } catch (FileNotFoundException | JsonProcessingException e) {
      return Optional.empty();
    }
    if (tree.isMissingNode()) {
      return Optional.empty();
    }
    if (tree.path("version").asInt() != VERSION) {
      throw new IOException(
          staging.directory + " was left by a newer gpext, which must recover it");
    }
    Journal journal = JSON.treeToValue(tree, Journal.class);
    if (journal.paths().anyMatch(path -> List.of(path.split("/", -1)).contains(".."))) {
      throw new IOException(
          "The journal in " + staging.directory + " names a file outside its target");
    }
    return Optional.of(journal);
  }

  void write(Staging staging) throws IOException {
    try (OutputStream stream = staging.fileSystem.create(staging.inDirectory(NAME), true)) {
      JSON.writeValue(stream, this);
    }
  }

  boolean reusesNames() {
    Set<String> reused = newFiles.stream().map(StagedFile::path).collect(Collectors.toSet());
    return oldFiles.stream().anyMatch(reused::contains);
  }

  private Stream<String> paths() {
    return Stream.concat(
        Stream.concat(Stream.of(marker), oldFiles.stream()),
        newFiles.stream().flatMap(file -> Stream.of(file.path(), file.staged())));
  }
}
