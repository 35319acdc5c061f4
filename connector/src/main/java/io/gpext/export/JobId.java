package io.gpext.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpext.location.JobTraces;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/**
 * Names a writing job and the process that drives it.
 *
 * @param unique sorts by time
 * @param machine equal only where process ids mean the same
 */
public record JobId(String unique, String machine, long process) implements Serializable {
  private static final Pattern TRACE =
      Pattern.compile(
          JobTraces.PREFIX
              + "([0-9a-z]{16})-(\\p{XDigit}{12})-(\\d{1,18})(?:\\"
              + JobTraces.PUBLISHING
              + ")?");
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String THIS_MACHINE = identifyMachine();

  public static JobId next() {
    long sevenDigits =
        RANDOM.nextLong(Long.parseLong("1000000", 36), Long.parseLong("zzzzzzz", 36));
    String unique =
        String.format(
            Locale.ROOT,
            "%9s%s",
            Long.toString(System.currentTimeMillis(), 36),
            Long.toString(sevenDigits, 36));
    return new JobId(unique.replace(' ', '0'), THIS_MACHINE, ProcessHandle.current().pid());
  }

  /** The job that a staging directory or a flag belongs to. */
  static Optional<JobId> of(Path trace) {
    Matcher name = TRACE.matcher(trace.getName());
    return name.matches()
        ? Optional.of(new JobId(name.group(1), name.group(2), Long.parseLong(name.group(3))))
        : Optional.empty();
  }

  String traceName() {
    return JobTraces.PREFIX + unique + "-" + machine + "-" + process;
  }

  public boolean isProcessKnownGone() {
    return machine.equals(THIS_MACHINE) && ProcessHandle.of(process).isEmpty();
  }

  /** One boot, process namespace and user. Where Linux does not tell, no other process matches. */
  private static String identifyMachine() {
    UUID id;
    try {
      String boot = Files.readString(java.nio.file.Path.of("/proc/sys/kernel/random/boot_id"));
      String namespace =
          Files.readSymbolicLink(java.nio.file.Path.of("/proc/self/ns/pid")).toString();
      id =
          UUID.nameUUIDFromBytes(
              (boot + namespace + System.getProperty("user.name")).getBytes(UTF_8));
    } catch (IOException e) {
      id = UUID.randomUUID();
    }
    return id.toString().substring(24);
  }
}
