package io.gpext.it;

import io.gpext.Gpext;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Starts Spark for tests. A JVM holds one at a time, so asking for another kind stops the last. */
final class Sparks {
  static final Path ROOT = Path.of(System.getProperty("gpext.root"));

  private static @Nullable SparkSession running;

  private Sparks() {}

  /** A session of its own on two threads, where a failed task is tried once more. */
  static SparkSession local() {
    return session("local[2,2]", Map.of());
  }

  /** Two executor JVMs that get gpext the way that --jars gives it. */
  static SparkSession cluster() {
    fillSparkHome();
    return session(
        "local-cluster[2,1,1024]",
        Map.of(
            "spark.jars",
            locationOf(Gpext.class),
            "spark.executor.extraClassPath",
            locationOf(Sparks.class),
            "spark.executor.memory",
            "1g",
            "spark.task.maxFailures",
            "3",
            "spark.executor.extraJavaOptions",
            "-XX:TieredStopAtLevel=1"));
  }

  static boolean isSpark4() {
    return System.getProperty("gpext.line").equals("spark4");
  }

  private static SparkSession session(String master, Map<String, String> settings) {
    if (running == null || !running.sparkContext().master().equals(master)) {
      if (running != null) {
        running.stop();
      }
      SparkSession.Builder builder =
          SparkSession.builder()
              .master(master)
              .config("spark.ui.enabled", false)
              .config("spark.gpext.allowExecute", true)
              .config("spark.sql.extensions", "io.gpext.GpextExtensions")
              .config("spark.sql.shuffle.partitions", 3)
              .config("spark.sql.session.timeZone", "UTC")
              .config("spark.sql.datetime.java8API.enabled", true)
              .config(
                  "spark.sql.warehouse.dir",
                  emptied(buildDirectory().resolve("warehouse")).toString());
      settings.forEach(builder::config);
      running = builder.getOrCreate();
    }
    SparkSession session = running.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  private static void fillSparkHome() {
    Path home = Path.of(System.getenv("SPARK_HOME"));
    if (running != null && running.sparkContext().master().startsWith("local-cluster")) {
      return;
    }
    try {
      Path jars = Files.createDirectories(emptied(home).resolve("jars"));
      Files.createFile(home.resolve("RELEASE"));
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        Path jar = Path.of(entry);
        if (entry.endsWith(".jar") && !jar.startsWith(ROOT)) {
          Files.createSymbolicLink(jars.resolve(entry.hashCode() + "-" + jar.getFileName()), jar);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Path buildDirectory() {
    return Path.of(System.getenv("SPARK_HOME")).getParent();
  }

  private static Path emptied(Path directory) {
    try {
      PathUtils.cleanDirectory(Files.createDirectories(directory));
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String locationOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation().toString();
  }
}
