package io.maxcompute.connector.emulator.fault;

import io.maxcompute.connector.emulator.annotation.Internal;
import io.maxcompute.connector.emulator.annotation.PublicApi;
import io.maxcompute.connector.emulator.http.Exchange;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A request as it arrived, and the status that it got. */
@PublicApi
public final class Request {
  private final Operation operation;
  private final String method;
  private final String path;
  private final Map<String, String> params;
  private final Map<String, String> headers;
  private final String table;
  private final String sql;
  private volatile int status;
  private final AtomicLong responseBytes = new AtomicLong();

  /** Called by the emulator. */
  @Internal
  public Request(Operation operation, Exchange exchange, String table, String sql) {
    this.operation = operation;
    this.method = exchange.method();
    this.path = exchange.path();
    this.params = exchange.params();
    this.headers = exchange.headers();
    this.table = table;
    this.sql = sql;
  }

  public Operation operation() {
    return operation;
  }

  public String method() {
    return method;
  }

  /** The decoded path; requests to the API, unlike those to Tunnel, start with {@code /api}. */
  public String path() {
    return path;
  }

  /** The decoded parameters; a flag has the empty string as its value. */
  public Map<String, String> params() {
    return params;
  }

  /** The headers, by lower-case name. */
  public Map<String, String> headers() {
    return headers;
  }

  /** The table's own name in lower case, or empty if the path names none. */
  public String table() {
    return table;
  }

  /** The {@code partition} parameter, or empty. */
  public String partition() {
    return params.getOrDefault("partition", "");
  }

  /** The {@code blockid} parameter, or -1. */
  public long blockId() {
    String id = params.getOrDefault("blockid", "");
    return id.matches("\\d{1,18}") ? Long.parseLong(id) : -1;
  }

  /** Whether the client says that it copes with columns that change during a session. */
  public boolean supportsSchemaEvolution() {
    return Boolean.parseBoolean(headers.get("odps-tunnel-sdk-support-schema-evolution"));
  }

  /** The statement of a {@link Operation#SUBMIT_SQL} request, otherwise empty. */
  public String sql() {
    return sql;
  }

  /** The HTTP status sent, or 0 if none has been. */
  public int status() {
    return status;
  }

  /** Called by the emulator. */
  @Internal
  public void answered(int status) {
    this.status = status;
  }

  /** The bytes of the response's body that have been sent so far. */
  public long responseBytes() {
    return responseBytes.get();
  }

  /** Called by the emulator. */
  @Internal
  public void sent(long bytes) {
    responseBytes.addAndGet(bytes);
  }

  @Override
  public String toString() {
    return operation + " " + method + " " + path + " " + params + " -> " + status;
  }
}
