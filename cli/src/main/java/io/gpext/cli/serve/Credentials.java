package io.gpext.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpext.error.GpextException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The users who may load. No flag takes a password, since other users could see it there. */
final class Credentials {
  static final String VARIABLE = "GPEXT_LOAD_CREDENTIALS";

  private final List<String> logins;

  Credentials(@Nullable Path file) throws IOException {
    String text =
        file == null ? Objects.toString(System.getenv(VARIABLE), "") : Files.readString(file);
    logins = text.lines().filter(line -> !line.isBlank()).toList();
    if (logins.isEmpty() || !logins.stream().allMatch(login -> login.matches("[^:]+:.+"))) {
      throw new GpextException(
          "--load needs lines of user:password, in a file named by --credentials or in the variable"
              + " "
              + VARIABLE
              + ".");
    }
  }

  /** From an Authorization header. Doris's user@cluster counts as the user. */
  Optional<String> userOf(String header) {
    if (!header.matches("(?i)Basic +([A-Z0-9+/]{4})*([A-Z0-9+/]{2}==|[A-Z0-9+/]{3}=)?")) {
      return Optional.empty();
    }
    String given =
        new String(Base64.getDecoder().decode(header.substring("Basic".length()).strip()), UTF_8);
    return logins.stream()
        .filter(
            login ->
                Stream.of(given, given.replaceFirst("^([^:]*)@[^:@]*:", "$1:"))
                    .anyMatch(
                        form -> MessageDigest.isEqual(form.getBytes(UTF_8), login.getBytes(UTF_8))))
        .map(login -> login.substring(0, login.indexOf(':')))
        .findFirst();
  }
}
