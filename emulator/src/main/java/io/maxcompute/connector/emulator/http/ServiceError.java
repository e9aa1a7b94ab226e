package io.maxcompute.connector.emulator.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonPrimitive;
import java.util.Map;

/** A refusal, with the HTTP status and the error code that the client gets. */
public final class ServiceError extends RuntimeException {
  private final int status;
  private final String code;
  private final transient Map<String, String> headers;

  public ServiceError(int status, String code, String message) {
    this(status, code, message, Map.of());
  }

  public ServiceError(int status, String code, String message, Map<String, String> headers) {
    super(message);
    this.headers = headers;
    this.status = status;
    this.code = code;
  }

  public static ServiceError invalid(String message) {
    return new ServiceError(400, "InvalidArgument", message);
  }

  public static ServiceError badPartition(String problem) {
    return invalid("ODPS-0123031:Partition exception - " + problem);
  }

  public static ServiceError unsupported(String what) {
    return new ServiceError(400, "NotImplemented", "The emulator does not implement " + what);
  }

  /** The refusal of a privilege on a project, or on {@code project/tables/name}. */
  public static ServiceError denied(String privilege, String object) {
    return new ServiceError(
        403,
        "NoPermission",
        "ODPS-0130013:Authorization exception - Authorization Failed [4002], You have NO privilege 'odps:%s' on {acs:odps:*:projects/%s}"
            .formatted(privilege, object));
  }

  public Map<String, String> headers() {
    return headers;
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

  /** As the Storage API writes an error into a body that has begun with status 200. */
  public byte[] inStream() {
    return "{\n  \"Code\": %s,\n  \"Message\": %s\n}"
        .formatted(new JsonPrimitive(code), new JsonPrimitive(getMessage()))
        .getBytes(UTF_8);
  }
}
