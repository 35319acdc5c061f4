package io.gpext.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpext.cli.run.RunCommand;
import io.gpext.cli.serve.ServeCommand;
import io.gpext.spark.Failures;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The gpext command. It exits with 0 on success, 1 if the work failed and 2 on a usage error. */
@Command(
    name = "gpext",
    description = "Moves rows in bulk between Spark and the outside.",
    versionProvider = Main.class,
    subcommands = {
      SqlCommand.class,
      RunCommand.class,
      ServeCommand.class,
      SniffCommand.class,
      RecoverCommand.class
    })
public final class Main implements IVersionProvider {
  @Option(
      names = {"-?", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Shows the version.")
  boolean version;

  public static void main(String[] args) {
    CommandLine command =
        new CommandLine(new Main())
            .setExpandAtFiles(false)
            .setOut(new PrintWriter(System.out, true, UTF_8))
            .setErr(new PrintWriter(System.err, true, UTF_8))
            .setExecutionExceptionHandler(
                (failure, line, parsed) -> {
                  line.getErr().println("ERROR: " + Failures.describe(failure));
                  return 1;
                });
    System.exit(command.execute(args));
  }

  @Override
  public String[] getVersion() {
    return new String[] {"gpext " + Main.class.getPackage().getImplementationVersion()};
  }
}
