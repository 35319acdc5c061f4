package io.gpext.cli;

import io.gpext.Gpext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Option;

/** The options of every command that runs Spark. */
final class SparkOptions {
  @Option(
      names = "--master",
      paramLabel = "URL",
      description = "The Spark cluster. By default Spark runs inside this process.")
  private String master = "local[*]";

  @Option(names = "--conf", paramLabel = "KEY=VALUE", description = "A Spark setting.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(names = "--verbose", description = "Shows Spark's log.")
  private boolean verbose;

  /** Tables last as long as the process, so their default directory is a temporary one. */
  SparkSession start() throws IOException {
    if (verbose) {
      System.setProperty("gpext.logLevel", "info");
    }
    Path warehouse = Files.createTempDirectory("gpext-warehouse");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> FileUtil.fullyDelete(warehouse.toFile())));
    SparkSession.Builder builder =
        SparkSession.builder()
            .appName("gpext")
            .master(master)
            .config("spark.ui.enabled", false)
            .config("spark.sql.warehouse.dir", warehouse.toString());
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
