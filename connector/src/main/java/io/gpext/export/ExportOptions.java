package io.gpext.export;

import io.gpext.option.Option;
import java.util.List;

/** The options that say which files a write makes and replaces. */
public final class ExportOptions {
  /** What an overwrite of a partitioned directory replaces. */
  public enum PartitionOverwrite {
    STATIC,
    DYNAMIC
  }

  public static final Option<String> FILE_NAME =
      Option.text("fileName")
          .where(
              "a name without / or : that does not start with . or _",
              name -> name.matches("[^._/:\\p{Cntrl}][^/:\\p{Cntrl}]*"));
  static final Option<FileNames.Style> FILE_NAME_STYLE =
      Option.choice("fileNameStyle", FileNames.Style.class);
  public static final Option<Long> MAX_FILE_SIZE = Option.size("maxFileSize");
  public static final Option<Boolean> SINGLE_FILE = Option.flag("singleFile");
  static final Option<String> SUCCESS_FILE_NAME =
      Option.text("successFileName")
          .where(
              "a name without / or :, or empty",
              name -> name.matches("(?!\\.\\.?$|_gpext-)[^/:\\p{Cntrl}]*"));
  public static final Option<List<String>> DISTRIBUTED_BY = Option.list("distributedBy");
  public static final Option<PartitionOverwrite> PARTITION_OVERWRITE_MODE =
      Option.choice("partitionOverwriteMode", PartitionOverwrite.class);

  public static final List<Option<?>> ALL =
      List.of(
          FILE_NAME,
          FILE_NAME_STYLE,
          MAX_FILE_SIZE,
          SINGLE_FILE,
          SUCCESS_FILE_NAME,
          DISTRIBUTED_BY,
          PARTITION_OVERWRITE_MODE);

  private ExportOptions() {}
}
