package io.maxcompute.connector.emulator.http;

/** A refusal, with the HTTP status and the error code that the client gets. */
public final class ServiceError extends RuntimeException {
  private final int status;
  private final String code;

  public ServiceError(int status, String code, String message) {
    super(message);
    this.status = status;
    this.code = code;
  }

  public static ServiceError invalid(String message) {
    return new ServiceError(400, "InvalidArgument", message);
  }

  public static ServiceError unsupported(String what) {
    return new ServiceError(400, "NotImplemented", "The emulator does not implement " + what);
  }

  public int status() {
    return status;
  }

  public String code() {
    return code;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
