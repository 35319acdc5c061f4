package io.gpext.cli.serve;

import java.io.IOException;

/**
 * A request that is not taken. Greenplum shows its user the status line, so the cause goes there.
 */
final class Refusal extends IOException {
  private final int status;

  Refusal(int status, String reason) {
    super(reason);
    this.status = status;
  }

  static Refusal invalid(String detail) {
    return new Refusal(400, "invalid request (" + detail + ")");
  }

  int status() {
    return status;
  }
}
