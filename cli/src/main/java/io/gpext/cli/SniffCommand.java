package io.gpext.cli;

import io.gpext.Gpext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Shows what gpext makes of files that come with no schema. */
@Command(name = "sniff", description = "Prints the CREATE TABLE statement that reads some files.")
final class SniffCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", arity = "1..*", description = "A file, directory or glob.")
  private List<String> locations = new ArrayList<>();

  @Option(
      names = "--option",
      paramLabel = "NAME=VALUE",
      description = "An option that is not to be inferred, such as dateOrder=DMY.")
  private Map<String, String> options = new LinkedHashMap<>();

  @Mixin private SparkOptions sparkOptions = new SparkOptions();
  @Spec private CommandSpec command = CommandSpec.create();

  @Override
  public Integer call() throws IOException {
    try (SparkSession spark = sparkOptions.startWithoutTables(Map.of())) {
      command
          .commandLine()
          .getOut()
          .println(Gpext.sniff(spark, options, locations.toArray(String[]::new)));
    }
    return 0;
  }
}
