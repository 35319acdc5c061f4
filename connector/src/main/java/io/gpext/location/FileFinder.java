package io.gpext.location;

import static io.gpext.location.LocationOptions.BASE_PATH;
import static io.gpext.location.LocationOptions.MODIFIED_AFTER;
import static io.gpext.location.LocationOptions.MODIFIED_BEFORE;
import static io.gpext.location.LocationOptions.PATH_GLOB_FILTER;
import static io.gpext.location.LocationOptions.RECURSIVE_FILE_LOOKUP;

import io.gpext.error.GpextException;
import io.gpext.error.Messages;
import io.gpext.option.Option;
import io.gpext.option.Options;
import io.gpext.value.BadValue;
import io.gpext.value.Parsers;
import io.gpext.value.Spelling;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.sql.types.DataTypes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists the files that a table's locations stand for. */
public final class FileFinder {
  private static final Logger LOG = LoggerFactory.getLogger(FileFinder.class);

  /** With the pauses between them, about five seconds. */
  private static final int MOST_LISTINGS = 15;

  private final Storage storage;
  private final Options options;
  private final boolean recursive;
  private final Optional<GlobPattern> namePattern;
  private final long afterMillis;
  private final long beforeMillis;

  /**
   * A file and where it was found.
   *
   * @param directories the {@code name=value} directories between the location and the file
   */
  public record Found(FileStatus status, List<String> directories) {
    public ListedFile file() {
      return ListedFile.of(status);
    }

    /** The hosts that store the block at an offset, if the listing told. */
    public List<String> hostsAt(long offset) {
      if (status instanceof LocatedFileStatus located && located.getBlockLocations() != null) {
        for (BlockLocation block : located.getBlockLocations()) {
          if (offset < block.getOffset() + block.getLength()) {
            try {
              return List.of(block.getHosts());
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        }
      }
      return List.of();
    }
  }

  public FileFinder(Storage storage, Options options, ZoneId zone) {
    this.storage = storage;
    this.options = options;
    recursive = options.get(RECURSIVE_FILE_LOOKUP, false);
    namePattern = options.find(PATH_GLOB_FILTER);
    afterMillis = millis(MODIFIED_AFTER, zone).orElse(Long.MIN_VALUE);
    beforeMillis = millis(MODIFIED_BEFORE, zone).orElse(Long.MAX_VALUE);
  }

  /** Each file once, by location and then by path. A location with no file is an error. */
  public List<Found> find(boolean allowEmpty) {
    return find(allowEmpty, true);
  }

  /** Whatever files there are, even while a job is publishing. */
  public List<Found> peek() {
    return find(true, false);
  }

  private List<Found> find(boolean allowEmpty, boolean wholeJobs) {
    Map<Path, Found> all = new LinkedHashMap<>();
    for (String location : LocationOptions.locations(options)) {
      Path path = storage.resolve(location);
      List<Found> found = find(path, wholeJobs);
      if (found.isEmpty() && !allowEmpty) {
        throw new GpextException(
            "No file matches "
                + path
                + ". Check the path and any filter on it. Hidden files are skipped, and so are"
                + " subdirectories unless recursiveFileLookup is set. Set allowEmpty if no rows"
                + " are fine.");
      }
      // An empty file, such as a success marker, has no rows and says nothing about the layout.
      found.stream()
          .filter(file -> file.status().getLen() > 0)
          .forEach(file -> all.putIfAbsent(file.status().getPath(), file));
    }
    return List.copyOf(all.values());
  }

  /** Lists again if a job published meanwhile, so that none is seen by half. */
  private List<Found> find(Path location, boolean wholeJobs) {
    try {
      FileSystem fileSystem = storage.fileSystem(location);
      Path base = fileSystem.exists(location) ? location : beforeWildcards(location);
      for (int attempt = 1; ; attempt++) {
        Set<Path> traces = ConcurrentHashMap.newKeySet();
        List<Path> above = directoriesAbove(location, base);
        traces.addAll(tracesIn(fileSystem, above));
        List<Found> files = walk(fileSystem, location, base, traces);
        List<Path> busy = traces.stream().map(Path::getParent).distinct().toList();
        Optional<Path> flag = traces.stream().filter(JobTraces::isFlag).findFirst();
        if (!wholeJobs || (flag.isEmpty() && tracesIn(fileSystem, busy).equals(traces))) {
          return files;
        } else if (attempt == MOST_LISTINGS) {
          throw new GpextException(
              String.format(
                  "%1$s may hold half a job, which is publishing or died doing so. Try again, or if"
                      + " no job is writing there, run: gpext recover %1$s",
                  flag.map(Path::getParent).orElse(busy.get(0))));
        }
        Parallel.pause(50L * attempt);
      }
    } catch (IOException e) {
      throw new GpextException("Cannot list " + location + ": " + e.getMessage(), e);
    }
  }

  private List<Found> walk(FileSystem fileSystem, Path location, Path base, Set<Path> traces)
      throws IOException {
    List<FileStatus> level = matches(fileSystem, location, base);
    List<FileStatus> files = new ArrayList<>();
    while (!level.isEmpty()) {
      level.stream().filter(status -> status.isFile() && isWanted(status)).forEach(files::add);
      List<FileStatus> directories = level.stream().filter(FileStatus::isDirectory).toList();
      level = Parallel.flatMap(directories, directory -> children(fileSystem, directory, traces));
    }
    for (FileStatus file : files) {
      if (file.getLen() == 0
          && fileSystem instanceof LocalDisk disk
          && disk.isSpecial(file.getPath())) {
        throw new GpextException(
            file.getPath()
                + " is a pipe or a device, which cannot be read twice. Copy it to a file.");
      }
    }
    Path root = options.find(BASE_PATH).map(storage::resolve).orElse(base);
    return files.stream()
        .sorted(Comparator.comparing(FileStatus::getPath))
        .map(status -> new Found(status, partitionDirectories(root, status.getPath())))
        .toList();
  }

  /** Where a job that writes to the location would keep its traces, if the walk does not pass. */
  private static List<Path> directoriesAbove(Path location, Path base) {
    List<Path> above = new ArrayList<>(base.equals(location) ? List.of() : List.of(base));
    for (Path at = base; isPartition(at.getName()); at = at.getParent()) {
      above.add(at.getParent());
    }
    return above;
  }

  private static Set<Path> tracesIn(FileSystem fileSystem, List<Path> directories)
      throws IOException {
    Set<Path> traces = new HashSet<>();
    for (Path directory : directories) {
      try {
        list(fileSystem, directory).stream()
            .map(FileStatus::getPath)
            .filter(JobTraces::isTrace)
            .forEach(traces::add);
      } catch (FileNotFoundException | AccessDeniedException | AccessControlException e) {
        LOG.debug("Cannot look for writing jobs in {}", directory, e);
      }
    }
    return traces;
  }

  private static List<FileStatus> matches(FileSystem fileSystem, Path location, Path base)
      throws IOException {
    if (base.equals(location)) {
      try {
        FileStatus status = fileSystem.getFileStatus(location);
        return status.isFile() ? list(fileSystem, location) : List.of(status);
      } catch (FileNotFoundException e) {
        return List.of();
      }
    }
    List<FileStatus> visible = new ArrayList<>();
    FileStatus[] matched = fileSystem.globStatus(location);
    for (FileStatus status : matched == null ? new FileStatus[0] : matched) {
      if (namesBetween(base, status.getPath()).stream().noneMatch(FileFinder::isHidden)) {
        visible.add(status);
      }
    }
    return visible;
  }

  private List<FileStatus> children(FileSystem fileSystem, FileStatus directory, Set<Path> traces)
      throws IOException {
    List<FileStatus> all;
    try {
      all = list(fileSystem, directory.getPath());
    } catch (FileNotFoundException removedByAJob) {
      if (traces.isEmpty()) {
        throw removedByAJob;
      }
      return List.of();
    }
    all.stream().map(FileStatus::getPath).filter(JobTraces::isTrace).forEach(traces::add);
    return all.stream()
        .filter(child -> !isHidden(child.getPath().getName()))
        .filter(child -> child.isFile() || recursive || isPartition(child.getPath().getName()))
        .toList();
  }

  private static List<FileStatus> list(FileSystem fileSystem, Path path) throws IOException {
    // HDFS lists block locations at no extra cost; elsewhere they cost a call per file.
    RemoteIterator<? extends FileStatus> listing =
        "hdfs".equals(fileSystem.getUri().getScheme())
            ? fileSystem.listLocatedStatus(path)
            : fileSystem.listStatusIterator(path);
    List<FileStatus> children = new ArrayList<>();
    while (listing.hasNext()) {
      children.add(listing.next());
    }
    return children;
  }

  private boolean isWanted(FileStatus file) {
    return file.getModificationTime() > afterMillis
        && file.getModificationTime() < beforeMillis
        && namePattern.map(pattern -> pattern.matches(file.getPath().getName())).orElse(true);
  }

  private List<String> partitionDirectories(Path root, Path file) {
    return recursive
        ? List.of()
        : namesBetween(root, file.getParent()).stream().filter(FileFinder::isPartition).toList();
  }

  private static List<String> namesBetween(Path ancestor, Path path) {
    List<String> names = new ArrayList<>();
    int depth = ancestor.depth();
    for (Path at = path; at.depth() > depth; at = at.getParent()) {
      names.add(0, at.getName());
    }
    return names;
  }

  private static Path beforeWildcards(Path glob) {
    Path base = glob;
    while (base.toUri().getPath().matches("(?s).*[*?\\[{].*")) {
      base = base.getParent();
    }
    return base;
  }

  private static boolean isPartition(String name) {
    return name.indexOf('=') > 0;
  }

  public static boolean isHidden(String name) {
    return name.startsWith(".")
        || (name.startsWith("_") && !isPartition(name))
        || name.endsWith("._COPYING_");
  }

  private Optional<Long> millis(Option<String> option, ZoneId zone) {
    return options.find(option).map(text -> millis(option, text, zone));
  }

  private static long millis(Option<String> option, String text, ZoneId zone) {
    try {
      Object micros = Parsers.boxed(DataTypes.TimestampType, Spelling.postgres(zone)).parse(text);
      return TimeUnit.MICROSECONDS.toMillis((Long) micros);
    } catch (BadValue e) {
      throw new GpextException(
          String.format(
              "The option %s is %s but must be a time such as 2024-03-15T10:20:30.",
              option.name(), Messages.quote(text)));
    }
  }
}
