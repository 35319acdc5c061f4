package io.gpext.error;

/** A failure that the user can act on. Its message gives the place, the cause and the remedy. */
public class GpextException extends RuntimeException {
  public GpextException(String message) {
    super(message);
  }

  public GpextException(String message, Throwable cause) {
    super(message, cause);
  }
}
