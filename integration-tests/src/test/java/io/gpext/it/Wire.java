package io.gpext.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** An HTTP message as a segment or a server sees it. Text has a character for each byte. */
record Wire(List<String> head, String body) {
  static Wire parse(byte[] bytes) {
    String[] parts = new String(bytes, ISO_8859_1).split("\r\n\r\n", 2);
    return new Wire(parts[0].lines().toList(), parts.length > 1 ? parts[1] : "");
  }

  static Socket send(int port, byte[] request) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(60_000);
    socket.getOutputStream().write(request);
    return socket;
  }

  static Wire reply(Socket socket) throws IOException {
    try (socket) {
      return parse(socket.getInputStream().readAllBytes());
    }
  }

  /** Each frame as its type and payload. */
  List<String> frames() {
    List<String> frames = new ArrayList<>();
    for (ByteBuffer rest = ISO_8859_1.encode(body); rest.hasRemaining(); ) {
      char type = (char) rest.get();
      byte[] payload = new byte[rest.getInt()];
      rest.get(payload);
      frames.add(
          type
              + (type == 'O' || type == 'L'
                  ? "" + ByteBuffer.wrap(payload).getLong()
                  : new String(payload, ISO_8859_1)));
    }
    return frames;
  }

  String data() {
    return frames().stream()
        .filter(frame -> frame.startsWith("D"))
        .map(frame -> frame.substring(1))
        .collect(Collectors.joining());
  }

  String lastFrame() {
    return frames().get(frames().size() - 1);
  }
}
