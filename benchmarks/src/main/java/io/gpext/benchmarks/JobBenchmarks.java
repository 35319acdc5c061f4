package io.gpext.benchmarks;

import io.gpext.benchmarks.Benchmark.Named;
import io.gpext.benchmarks.Benchmark.Stage;
import io.gpext.cli.run.RunCommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import picocli.CommandLine;

/** A DataX job from MySQL to text: warm, beside Spark's own sources, and as a command. */
final class JobBenchmarks {
  private static final ExportBenchmarks.Table LINEITEM =
      new ExportBenchmarks.Table("job", Shape.lineitem(Shape.ENGLISH), 3_000_000);
  private static final String JOB =
      """
      {"job": {"setting": {"speed": {"channel": %d}}, "content": [{
        "reader": {"name": "mysqlreader", "parameter": {"username": "%s", "password": "%s",
          "connection": [{"jdbcUrl": ["%s"], "table": ["t"]}], "column": ["*"], "splitPk": "id"}},
        "writer": {"name": "txtfilewriter", "parameter": {"path": "%s", "fileName": "part",
          "fileFormat": "csv", "writeMode": "truncate"}}}]}}
      """;

  private JobBenchmarks() {}

  static List<Benchmark> all() {
    return List.of(
        new Named("job-mysql-to-text", JobBenchmarks::large),
        new Named("job-tiny", JobBenchmarks::tiny));
  }

  private static Race large(Stage stage) throws Exception {
    DatabaseServer server = filled(LINEITEM.in(stage));
    String job = job(stage, server);
    Race race =
        new Race()
            .add(
                "gpext",
                () ->
                    new CommandLine(new RunCommand())
                        .setOut(new PrintWriter(Writer.nullWriter()))
                        .execute(job),
                () -> lines(stage, "gpext"));
    Map<String, String> byHand =
        Map.of(
            "partitionColumn",
            "id",
            "lowerBound",
            "1",
            "upperBound",
            server.sql("SELECT max(id) FROM t").get(0),
            "numPartitions",
            "" + stage.threads());
    if (stage.peers()) {
      race.add("Spark", () -> copy(stage, server, Map.of(), "Spark"), () -> lines(stage, "Spark"));
      race.add("by hand", () -> copy(stage, server, byHand, "hand"), () -> lines(stage, "hand"));
    }
    return race.thenStop(server::close);
  }

  /** From the start of the JVM to its end. */
  private static Race tiny(Stage stage) throws Exception {
    DatabaseServer server = filled(LINEITEM.in(stage).limit(100));
    ProcessBuilder command =
        new ProcessBuilder(
                System.getProperty("gpext.root") + "/bin/gpext", "run", job(stage, server))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    return new Race().add("gpext", () -> command.start().waitFor()).thenStop(server::close);
  }

  private static DatabaseServer filled(Dataset<Row> rows) throws Exception {
    DatabaseServer server = DatabaseServer.mariaDb("mysql");
    rows.write().format("gpext").options(server.options()).option("dbtable", "t").save();
    server.sql("ALTER TABLE t ADD id BIGINT AUTO_INCREMENT PRIMARY KEY", "ANALYZE TABLE t");
    return server;
  }

  private static String job(Stage stage, DatabaseServer server) throws IOException {
    Map<String, String> login = server.options();
    String text =
        JOB.formatted(
            stage.threads(),
            login.get("user"),
            login.get("password"),
            login.get("url"),
            stage.scratch().resolve("gpext"));
    return Files.writeString(stage.scratch().resolve("job.json"), text).toString();
  }

  private static void copy(
      Stage stage, DatabaseServer server, Map<String, String> options, String directory) {
    stage
        .spark()
        .read()
        .format("jdbc")
        .options(server.options())
        .options(options)
        .option("dbtable", "t")
        .load()
        .write()
        .mode("overwrite")
        .csv(stage.scratch().resolve(directory).toString());
  }

  private static long lines(Stage stage, String directory) {
    return stage.spark().read().text(stage.scratch().resolve(directory).toString()).count();
  }
}
