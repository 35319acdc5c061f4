package io.gpext.it;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** A PostgreSQL server of the tests' own, on a loopback port. bin/test installs its programs. */
final class Postgres implements AutoCloseable {
  private final Path directory;
  private final int port;

  Postgres() throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    directory = Files.createTempDirectory("gpext-postgres");
    if (isRoot()) {
      Files.setOwner(
          directory,
          directory
              .getFileSystem()
              .getUserPrincipalLookupService()
              .lookupPrincipalByName("nobody"));
    }
    run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync");
    String settings =
        "-p " + port + " -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off";
    run("pg_ctl", "start", "--wait", "--log=" + directory.resolve("log"), "-o", settings);
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + port + "/postgres", "test", "");
  }

  @Override
  public void close() throws IOException, InterruptedException {
    run("pg_ctl", "stop", "--mode=immediate");
    PathUtils.deleteDirectory(directory);
  }

  /** PostgreSQL refuses to run as root. */
  private void run(String program, String... arguments) throws IOException, InterruptedException {
    List<String> line =
        new ArrayList<>(isRoot() ? List.of("runuser", "-u", "nobody", "--") : List.of());
    line.addAll(List.of(find(program), "--pgdata=" + directory.resolve("data")));
    line.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(line).directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes());
    if (process.waitFor() != 0) {
      throw new IOException(line + " failed: " + output);
    }
  }

  /** Debian keeps the server's programs off the PATH. */
  private static String find(String program) throws IOException {
    Path versions = Path.of("/usr/lib/postgresql");
    if (!Files.isDirectory(versions)) {
      return program;
    }
    try (var installed = Files.list(versions)) {
      return installed
          .map(version -> version.resolve("bin/" + program))
          .filter(Files::exists)
          .map(Path::toString)
          .findFirst()
          .orElse(program);
    }
  }

  private static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }
}
