package io.gpext.reject;

import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What tells one scan from another in an error log.
 *
 * @param id unique, and sorts by time
 */
record ScanId(String id, Instant started, String table, @Nullable String runId)
    implements Serializable {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'").withZone(ZoneOffset.UTC);

  static ScanId next(String table, @Nullable String runId) {
    Instant now = Instant.now();
    String unique = UUID.randomUUID().toString().substring(24);
    return new ScanId(TIME.format(now) + "-" + unique, now, table, runId);
  }
}
