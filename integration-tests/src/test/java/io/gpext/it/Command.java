package io.gpext.it;

import io.gpext.benchmarks.FileServer;
import io.gpext.cli.run.RunCommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;

/** What a finished run of bin/gpext left behind. */
record Command(int exitCode, String out, String err) {
  /** Runs a test class's main method in a JVM of its own, with its output in a file of its name. */
  static int java(Path directory, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    List<String> line =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Sparks.ROOT.resolve("config/spark-jvm.args"),
                "-XX:TieredStopAtLevel=1",
                "-Dgpext.root=" + Sparks.ROOT,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
    line.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(line)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve(main.getSimpleName() + ".log").toFile())
            .start();
    if (!process.waitFor(5, TimeUnit.MINUTES)) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    return process.waitFor();
  }

  /** {@code home} gets its tables and labels. */
  static ProcessBuilder gpext(Path home, String... arguments) {
    List<String> line = new ArrayList<>(List.of("bin/gpext"));
    line.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(line).directory(Sparks.ROOT.toFile());
    builder.environment().put("GPEXT_SPARK", System.getProperty("gpext.line").replace("spark", ""));
    builder.environment().put("GPEXT_HOME", home.resolve(".home").toString());
    return builder;
  }

  /** Runs "gpext run" on the test's own session, which saves starting a JVM and Spark. */
  static Command job(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode =
        new CommandLine(new RunCommand())
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments);
    return new Command(exitCode, out.toString(), err.toString());
  }

  static FileServer serve(Path directory, String... flags) throws IOException {
    ProcessBuilder builder = gpext(directory, "serve", "-p", "0", "-d", directory.toString());
    builder.command().addAll(List.of(flags));
    return new FileServer(builder);
  }

  static Command run(Path scratch, String... arguments) throws IOException, InterruptedException {
    Path out = Files.createTempFile(scratch, ".out", "");
    Path err = Files.createTempFile(scratch, ".err", "");
    int exitCode =
        gpext(scratch, arguments)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start()
            .waitFor();
    return new Command(exitCode, Files.readString(out), Files.readString(err));
  }
}
