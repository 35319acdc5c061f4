package io.gpext.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a finished run of bin/gpext left behind. */
record Command(int exitCode, String out, String err) {
  static Command run(Path scratch, String... arguments) throws IOException, InterruptedException {
    List<String> line = new ArrayList<>(List.of("bin/gpext"));
    line.addAll(List.of(arguments));
    Path out = Files.createTempFile(scratch, ".out", "");
    Path err = Files.createTempFile(scratch, ".err", "");
    ProcessBuilder builder = new ProcessBuilder(line).directory(Sparks.ROOT.toFile());
    builder.environment().put("GPEXT_SPARK", System.getProperty("gpext.line").replace("spark", ""));
    int exitCode =
        builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start().waitFor();
    return new Command(exitCode, Files.readString(out), Files.readString(err));
  }
}
