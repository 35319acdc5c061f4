package io.gpext.source;

import static io.gpext.export.ExportOptions.MAX_FILE_SIZE;
import static io.gpext.export.ExportOptions.SINGLE_FILE;

import io.gpext.error.GpextException;
import io.gpext.export.Export;
import io.gpext.export.ExportJob;
import io.gpext.export.FileNames;
import io.gpext.export.Partitioner;
import io.gpext.export.Replacement;
import io.gpext.format.BinaryFormat;
import io.gpext.format.Encoder;
import io.gpext.format.Format;
import io.gpext.format.TextFormat;
import io.gpext.format.WriteOptions;
import io.gpext.location.Compression;
import io.gpext.location.FileFinder.Found;
import io.gpext.location.LocationOptions;
import io.gpext.location.PartitionColumns;
import io.gpext.location.Storage;
import io.gpext.option.Options;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.StructType;

/** One write to a directory, with its options checked. Nothing is touched until it runs. */
final class FileWrite {
  private static final long DEFAULT_MAX_FILE_SIZE = 1024 * 1024 * 1024;

  private final Options options;
  private final ExportJob job;

  FileWrite(TableSpec spec, Partitioner partitioner, Replacement replacement) {
    options = spec.options();
    Storage storage = spec.storage();
    Path target = storage.resolve(onlyDirectory(options));
    FileNames names = FileNames.of(options);
    LocationOptions.FILE_FILTERS.forEach(
        filter ->
            options.refuse(
                filter, "makes the table only a part of its directory, so it cannot be written"));
    boolean joinsOthers =
        names.prefix() != null
            || switch (replacement.kind()) {
              case APPEND, OVERWRITE_WRITTEN_PARTITIONS -> true;
              case OVERWRITE -> !replacement.directories().isEmpty();
              case ERROR_IF_EXISTS, IGNORE -> false;
            };
    // Doris and DataX write into a directory whatever else it holds.
    List<Found> existing =
        joinsOthers && names.style() == FileNames.Style.GPEXT
            ? spec.peekAtFiles(storage)
            : List.of();
    requireSameDirectories(existing, partitioner, target);
    Format format = format(names.prefix() == null ? existing : List.of(), names, target);
    Export export =
        new Export(
            storage,
            target.toUri(),
            names,
            partitioner,
            encoder(spec, format, storage, partitioner.inFiles(), names));
    job = new ExportJob(export, replacement);
  }

  private static String onlyDirectory(Options options) {
    List<String> locations = LocationOptions.locations(options);
    if (locations.size() > 1 || locations.get(0).matches("(?s).*[*?{\\[].*")) {
      throw new GpextException(
          "Cannot write to " + locations + ". Name one directory, without wildcards.");
    }
    return locations.get(0);
  }

  /** Files at mixed depths would make the directory unreadable. */
  private static void requireSameDirectories(
      List<Found> existing, Partitioner partitioner, Path target) {
    List<String> found = PartitionColumns.namesIn(existing);
    String wanted = partitioner.partitionColumns().toString();
    if (!existing.isEmpty() && !found.toString().equalsIgnoreCase(wanted)) {
      throw new GpextException(
          String.format(
              "%s is partitioned by %s, but this write by %s. Use partitionBy to match it.",
              target, found, wanted));
    }
  }

  /** The files that are there tell the format, or else the name of the file or directory. */
  private Format format(List<Found> existing, FileNames names, Path target) {
    List<String> telling =
        existing.isEmpty()
            ? List.of(names.exact() ? String.valueOf(names.prefix()) : target.getName())
            : TableSpec.namesOf(existing);
    Format format = Format.of(options, telling);
    Format named =
        existing.isEmpty() ? format : Format.of(new Options(Map.of()), telling.subList(0, 1));
    if (named.isBinary() && named != format) {
      throw new GpextException(
          target
              + " holds files of another format, such as "
              + telling.get(0)
              + ". Write elsewhere, or overwrite it.");
    }
    return format;
  }

  private Encoder encoder(
      TableSpec spec, Format format, Storage storage, StructType columns, FileNames names) {
    long maxFileSize =
        options.get(
            MAX_FILE_SIZE,
            options.get(SINGLE_FILE, false) ? Long.MAX_VALUE : DEFAULT_MAX_FILE_SIZE);
    if (format.isBinary()) {
      return new BinaryFormat(format, options, storage, spec.session())
          .encoder(columns, maxFileSize);
    }
    Compression byName = Compression.of(names.exact() ? String.valueOf(names.prefix()) : "");
    Compression compression = options.get(WriteOptions.COMPRESSION, byName);
    if (names.exact() && compression != byName) {
      throw new GpextException(
          "Readers tell compression by a file's extension, and that of "
              + names.prefix()
              + " does not match. Change fileName or compression.");
    }
    return new TextFormat(format, options, spec.settings())
        .encoder(columns, compression, maxFileSize);
  }

  ExportJob job() {
    return job;
  }
}
