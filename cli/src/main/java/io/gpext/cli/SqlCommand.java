package io.gpext.cli;

import io.gpext.error.GpextException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs SQL scripts, and stops at the first statement that fails. */
@Command(name = "sql", description = "Runs Spark SQL statements and prints their results.")
final class SqlCommand implements Callable<Integer> {
  @ArgGroup(multiplicity = "1..*")
  private List<Source> sources = new ArrayList<>();

  @Option(
      names = "--max-rows",
      paramLabel = "N",
      description = "The most rows shown of a result (default: ${DEFAULT-VALUE}).")
  private int maxRows = 1000;

  @Mixin private SparkOptions sparkOptions = new SparkOptions();

  @Spec private CommandSpec command = CommandSpec.create();

  private static final class Source {
    @Option(names = "-f", paramLabel = "FILE", description = "A script in UTF-8.")
    private @Nullable Path file;

    @Option(names = "-e", paramLabel = "TEXT", description = "Statements, set apart by semicolons.")
    private String text = "";

    /** Editors on Windows start a file with a byte order mark. */
    String read() {
      try {
        return file == null ? text : Files.readString(file).replaceFirst("^\uFEFF", "");
      } catch (IOException e) {
        throw new GpextException("Cannot read " + file + " as UTF-8 text: " + e);
      }
    }
  }

  @Override
  public Integer call() throws IOException {
    if (maxRows < 1 || maxRows == Integer.MAX_VALUE) {
      throw new ParameterException(command.commandLine(), "--max-rows is out of range.");
    }
    List<String> scripts = sources.stream().map(Source::read).toList();
    try (SparkSession spark = sparkOptions.start()) {
      for (int i = 0; i < scripts.size(); i++) {
        for (Script.Statement statement : Script.split(scripts.get(i))) {
          run(spark, statement, sources.get(i).file);
        }
      }
    }
    return 0;
  }

  private void run(SparkSession spark, Script.Statement statement, @Nullable Path file) {
    try {
      Dataset<Row> result = spark.sql(statement.text());
      if (!result.schema().isEmpty()) {
        new ResultTable(result, maxRows).print(command.commandLine().getOut());
      }
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      String place = file == null ? "" : file + ":" + statement.line() + ": ";
      throw new GpextException(place + Failures.describe(e), e);
    }
  }
}
