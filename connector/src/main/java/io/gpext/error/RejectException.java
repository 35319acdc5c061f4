package io.gpext.error;

/** A scan met more bad rows than it may. Running it again on the same data fails again. */
public final class RejectException extends GpextException {
  public RejectException(String message) {
    super(message);
  }
}
