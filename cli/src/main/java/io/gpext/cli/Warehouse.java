package io.gpext.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands whose tables and labels last. */
public final class Warehouse {
  @Option(
      names = "--warehouse",
      paramLabel = "DIRECTORY",
      description = "Keeps tables and labels (default: $GPEXT_HOME, else ~/.gpext).")
  private Path directory =
      Optional.ofNullable(System.getenv("GPEXT_HOME"))
          .map(Path::of)
          .orElse(Path.of(System.getProperty("user.home"), ".gpext"));

  @Mixin private SparkOptions sparkOptions = new SparkOptions();

  /** With no metastore to list them, a table's partitions are the directories that it has. */
  public SparkSession start() throws IOException {
    return sparkOptions.start(
        Map.of(
            "spark.sql.warehouse.dir",
            Files.createDirectories(directory.resolve("warehouse")).toAbsolutePath().toString(),
            "spark.sql.hive.manageFilesourcePartitions",
            "false"));
  }

  public StoredCatalog catalog(SparkSession spark) throws IOException {
    return new StoredCatalog(spark, directory.resolve("catalog"));
  }
}
