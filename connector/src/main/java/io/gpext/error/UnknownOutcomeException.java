package io.gpext.error;

/** A write failed at a point from which its rows may or may not have reached the target. */
public final class UnknownOutcomeException extends GpextException {
  public UnknownOutcomeException(String message) {
    super(message);
  }

  public UnknownOutcomeException(String message, Throwable cause) {
    super(message, cause);
  }
}
