package io.gpext.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;

/** Answers each request with given bytes and hangs up, as no well-behaved server can be made to. */
final class ScriptedServer implements AutoCloseable {
  final List<Wire> requests = new CopyOnWriteArrayList<>();
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  ScriptedServer(Function<Wire, String> script) throws IOException {
    new Thread(
            () -> {
              while (!listener.isClosed()) {
                try (Socket socket = listener.accept()) {
                  Wire request = read(socket.getInputStream());
                  requests.add(request);
                  socket.getOutputStream().write(script.apply(request).getBytes(ISO_8859_1));
                } catch (IOException closedOrHungUp) {
                  // The loop's condition tells which.
                }
              }
            })
        .start();
  }

  /** Like the original gpfdist, it refuses a request that names no protocol. */
  static ScriptedServer gpfdist(Function<Wire, String> script) throws IOException {
    return new ScriptedServer(
        request ->
            request.head().stream().anyMatch(line -> line.startsWith("X-GP-PROTO: "))
                ? script.apply(request)
                : "HTTP/1.0 400 invalid request (no gp-proto)\r\n\r\n");
  }

  String at(String scheme, String path) {
    return scheme + "://127.0.0.1:" + listener.getLocalPort() + "/" + path;
  }

  private static Wire read(InputStream in) throws IOException {
    BufferedReader reader = new BufferedReader(new InputStreamReader(in, ISO_8859_1));
    List<String> head = reader.lines().takeWhile(line -> !line.isEmpty()).toList();
    char[] body =
        new char
            [head.stream()
                .filter(line -> line.startsWith("Content-Length: "))
                .mapToInt(line -> Integer.parseInt(line.substring(16)))
                .sum()];
    IOUtils.readFully(reader, body);
    return new Wire(head, new String(body));
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
