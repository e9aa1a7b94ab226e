package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.MaxComputeException;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A request that failed, with the operation, endpoint, status, request id and a next step. */
public final class ServiceException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final String code;
  private final String problem;
  private final Failure kind;
  private final @Nullable String routedServer;
  private final Duration retryAfter;
  private boolean sent = true;

  /** Where the next try will wait, if this is a refusal of a limited call. */
  transient @Nullable RateGate gate;

  final long callCreatedAt;

  ServiceException(
      Call call,
      URI endpoint,
      @Nullable Reply reply,
      String code,
      String problem,
      Failure kind,
      @Nullable Throwable cause) {
    super(describe(call, endpoint, reply, code, problem, kind), cause);
    this.status = reply == null ? 0 : reply.status();
    this.code = code;
    this.problem = problem;
    this.kind = kind;
    callCreatedAt = call.createdAt;
    this.routedServer = reply == null ? null : reply.header("odps-tunnel-routed-server");
    this.retryAfter = reply == null ? Duration.ZERO : reply.retryAfter();
  }

  /** Copies the last failure of a series, and adds why no more tries follow. */
  ServiceException(ServiceException last, String suffix) {
    super(last.getMessage() + " " + suffix, last.getCause());
    status = last.status;
    code = last.code;
    problem = last.problem;
    kind = last.kind;
    routedServer = last.routedServer;
    retryAfter = last.retryAfter;
    sent = last.sent;
    callCreatedAt = last.callCreatedAt;
  }

  /** The HTTP status, or zero when no reply came. */
  public int status() {
    return status;
  }

  /** The service's error code; empty when the reply had none. */
  public String code() {
    return code;
  }

  /** What the service or the network said, without the advice. */
  public String problem() {
    return (status == 0 ? "" : "HTTP " + status + ", ")
        + (code.isEmpty() ? "" : code + ": ")
        + problem.strip();
  }

  public boolean hasCode(String... codes) {
    return Set.of(codes).contains(code);
  }

  public Failure kind() {
    return kind;
  }

  /** Where an upsert slot has moved to, after status 308. */
  public @Nullable String routedServer() {
    return routedServer;
  }

  /** The service itself says that the object is absent. A proxy's 404 page does not count. */
  public boolean isNotFound() {
    return code.startsWith("NoSuch") || (status == 404 && !code.isEmpty());
  }

  /** Whether a grant is missing. A wrong or expired key, or a proxy, can give status 403 too. */
  public boolean isDenied() {
    return hasCode("NoPermission", "AccessDenied")
        || (status == 403
            && !code.matches(
                "|Unauthorized|Signature.*|Authentication.*|RequestTime.*|.*AccessKey.*"));
  }

  /**
   * For a failed read: whether its session can never be read again. The scan must then be planned
   * again. A restart that restores its splits would fail again.
   */
  public boolean isSessionLost() {
    return isNotFound()
        || hasCode("StatusConflict", "TableModified", "DataVersionConflict", "InvalidResourceSpec");
  }

  /** Whether the service may have carried the request out all the same. */
  public boolean mayHaveTakenEffect() {
    return sent
        && kind != Failure.THROTTLED
        && kind != Failure.SIGNATURE_VERSION
        && kind != Failure.STALE_CREDENTIALS
        && (status < 300 || status >= 500 || status == 408);
  }

  Duration retryAfter() {
    return retryAfter;
  }

  ServiceException unsent() {
    sent = false;
    return this;
  }

  private static String describe(
      Call call, URI endpoint, @Nullable Reply reply, String code, String problem, Failure kind) {
    StringBuilder message = new StringBuilder("Cannot ").append(call.action).append(": ");
    message
        .append(code.isEmpty() ? "" : code + ": ")
        .append(problem.strip().replaceAll("\\.$", ""));
    message.append(" (");
    if (reply != null) {
      String requestId = reply.header("x-odps-request-id");
      message.append("HTTP ").append(reply.status()).append(", ");
      message.append(requestId == null ? "" : "request id " + requestId + ", ");
    }
    message.append("endpoint ").append(endpoint).append("). ");
    return message + Advice.of(call, reply == null ? 0 : reply.status(), code, problem, kind);
  }
}
