package io.gpext.export;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What a write does about the files that its target already has.
 *
 * @param directories for {@link Kind#OVERWRITE}, the {@code name=value} directories that a file
 *     must lie in to be replaced
 */
public record Replacement(Kind kind, List<String> directories) {
  /** Spark's save modes, and dynamic partition overwrite. */
  public enum Kind {
    APPEND,
    ERROR_IF_EXISTS,
    IGNORE,
    OVERWRITE,
    OVERWRITE_WRITTEN_PARTITIONS
  }

  public Replacement(Kind kind) {
    this(kind, List.of());
  }

  public boolean overwrites() {
    return kind == Kind.OVERWRITE || kind == Kind.OVERWRITE_WRITTEN_PARTITIONS;
  }

  /** Tells the old files that go, by their paths within the target. */
  Predicate<String> replaces(List<StagedFile> newFiles) {
    Set<String> written = newFiles.stream().map(StagedFile::directory).collect(Collectors.toSet());
    return switch (kind) {
      case OVERWRITE ->
          path -> directories.stream().allMatch(name -> ("/" + path).contains("/" + name + "/"));
      case OVERWRITE_WRITTEN_PARTITIONS ->
          path -> written.contains(path.substring(0, path.lastIndexOf('/') + 1));
      default -> path -> false;
    };
  }
}
