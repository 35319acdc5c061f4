package io.gpext.cli;

import io.gpext.Gpext;
import io.gpext.GpextExtensions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Option;

/** The options of every command that runs Spark. */
public final class SparkOptions {
  @Option(
      names = "--master",
      paramLabel = "URL",
      description = "The Spark cluster. By default Spark runs inside this process.")
  private String master = "local[*]";

  @Option(names = "--conf", paramLabel = "KEY=VALUE", description = "A Spark setting.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--verbose", description = "Shows Spark's log.")
  private boolean verbose;

  /** For a command that keeps no tables. */
  public SparkSession start() throws IOException {
    Path warehouse = Files.createTempDirectory("gpext-warehouse");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> FileUtil.fullyDelete(warehouse.toFile())));
    return start(Map.of("spark.sql.warehouse.dir", warehouse.toString()));
  }

  SparkSession start(Map<String, String> defaults) {
    if (verbose) {
      System.setProperty("gpext.logLevel", "info");
    }
    SparkSession.Builder builder =
        SparkSession.builder()
            .appName("gpext")
            .master(master)
            .config("spark.ui.enabled", false)
            .withExtensions(new GpextExtensions());
    defaults.forEach(builder::config);
    if (master.matches("local(\\[.*])?")) {
      builder.config("spark.driver.host", "127.0.0.1").config("spark.sql.shuffle.partitions", 16);
    } else {
      builder.config("spark.jars", connectorJar());
    }
    settings.forEach(builder::config);
    return builder.getOrCreate();
  }

  private static String connectorJar() {
    return Gpext.class.getProtectionDomain().getCodeSource().getLocation().toString();
  }
}
