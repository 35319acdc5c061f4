package io.gpext.reject;

/** How a scan stands with its reject limit. */
public enum Verdict {
  /** It read everything and stayed within the limit. */
  PASSED,

  /** It had too many bad rows. */
  FAILED,

  /** It is still running, was stopped by a LIMIT, or failed for a reason other than bad rows. */
  INCOMPLETE
}
