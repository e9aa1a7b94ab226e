package io.maxcompute.connector.emulator.fault;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/**
 * Something that goes wrong, and when. A factory method says what; it happens as the request
 * arrives, unless a method such as {@link #afterApplying} moves it.
 *
 * <pre>{@code
 * Fault.error(429, "FlowExceeded")
 * Fault.drop().afterApplying()   // a lost reply
 * Fault.drop().afterRows(9)
 * Fault.hold(gate).afterBody()   // an upload that lands late
 * }</pre>
 */
@PublicApi
public final class Fault {
  enum Point {
    ARRIVAL,
    REQUEST_BYTES,
    BODY,
    APPLIED,
    RESPONSE_BYTES,
    ROWS,
    BEFORE_SQL,
    AFTER_SQL
  }

  interface Action {
    void run(Injection injection) throws IOException, InterruptedException;
  }

  final Action action;
  final Point point;
  final long position;
  private final String name;

  private Fault(String name, Action action, Point point, long position) {
    this.name = name;
    this.action = action;
    this.point = point;
    this.position = position;
  }

  private static Fault of(String name, Action action) {
    return new Fault(name, action, Point.ARRIVAL, 0);
  }

  /** Answers with an error in the service's own format. */
  public static Fault error(int status, String code) {
    return error(status, code, "Injected " + code);
  }

  public static Fault error(int status, String code, String message) {
    return of(
        status + " " + code,
        injection -> {
          throw new ServiceError(status, code, message);
        });
  }

  /** Answers a submission with 409 and {@code Retry-After}, in whole seconds. */
  public static Fault busy(Duration retryAfter) {
    Map<String, String> headers = Map.of("Retry-After", Long.toString(retryAfter.toSeconds()));
    return of(
        "busy",
        injection -> {
          throw new ServiceError(409, "Conflict", "Too many jobs; submit again later", headers);
        });
  }

  /** Answers as a proxy might: with this body, HTML or empty, and no request id. */
  public static Fault response(int status, String body) {
    return of(
        "response " + status,
        injection -> {
          throw new Injection.ForeignReply(Reply.of(status, "text/html", body));
        });
  }

  /** Answers 200 with no body. */
  public static Fault emptyOk() {
    return response(200, "");
  }

  /** Answers an upsert with 308: its slot has moved to this {@code host:port}. */
  public static Fault slotMoved(String server) {
    return of(
        "slot moved",
        injection -> {
          throw new Injection.ForeignReply(
              Reply.empty(308).with("odps-tunnel-routed-server", server));
        });
  }

  /** Closes the connection. */
  public static Fault drop() {
    return of(
        "drop",
        injection -> {
          throw new IOException("Injected drop");
        });
  }

  /** Goes silent with the socket open, until the client leaves or the faults are cleared. */
  public static Fault stall() {
    return stall(Duration.ofMinutes(10));
  }

  /** Goes silent for at most this long, then closes the connection. */
  public static Fault stall(Duration longest) {
    return of("stall", injection -> injection.stall(longest));
  }

  /** Waits, then carries on. */
  public static Fault delay(Duration duration) {
    return of("delay", injection -> Thread.sleep(duration.toMillis()));
  }

  /** Waits until the gate is released, then carries on, even if the client has left. */
  public static Fault hold(Gate gate) {
    return of("hold", injection -> injection.hold(gate));
  }

  /** Runs the callback, which may use the emulator, then carries on. */
  public static Fault run(Runnable callback) {
    return of("callback", injection -> callback.run());
  }

  /** Inverts the byte at this offset of the request's body. */
  public static Fault corruptRequest(long offset) {
    return of("corrupt", Injection::corruptNextByte).afterRequestBytes(offset);
  }

  /** Inverts the byte at this offset of the response's body. */
  public static Fault corruptResponse(long offset) {
    return of("corrupt", Injection::corruptNextByte).afterResponseBytes(offset);
  }

  /** Ends a download after this many rows, with a valid trailer that counts only those. */
  public static Fault shortStream(long rows) {
    return of("short stream", Injection::endRows).afterRows(rows);
  }

  /**
   * Ends the HTTP response properly, but its content abruptly. Use it with {@link #afterRows} or
   * {@link #afterResponseBytes}.
   */
  public static Fault endResponse() {
    return of(
            "end response",
            injection -> {
              throw new Injection.EndOfResponse();
            })
        .afterResponseBytes(0);
  }

  /**
   * Goes on with an error in JSON where rows should be, and ends the response properly. Use it with
   * {@link #afterRows} or {@link #afterResponseBytes}.
   */
  public static Fault errorInStream(String code) {
    return of(
            "error in the stream",
            injection ->
                injection.endWith(new ServiceError(500, code, "Injected " + code).inStream()))
        .afterResponseBytes(0);
  }

  /** Accepts a SQL instance, whose task then fails with this message and has no effect. */
  public static Fault failSql(String message) {
    return error(400, "TaskFailed", message).whileSqlRuns();
  }

  /** Happens once this many bytes of an upload's body have been read, if more follow. */
  public Fault afterRequestBytes(long bytes) {
    return at(Point.REQUEST_BYTES, bytes);
  }

  /** Happens when an upload's body has arrived in full, before it takes effect. */
  public Fault afterBody() {
    return at(Point.BODY, 0);
  }

  /** Happens when the request has taken effect, before its reply. */
  public Fault afterApplying() {
    return at(Point.APPLIED, 0);
  }

  /** Happens once this many bytes of the response's body have been sent, if more follow. */
  public Fault afterResponseBytes(long bytes) {
    return at(Point.RESPONSE_BYTES, bytes);
  }

  /** Happens once this many rows of a download have been sent, if it has as many. */
  public Fault afterRows(long rows) {
    return at(Point.ROWS, rows);
  }

  /** Happens inside a submitted instance, before its statement; its task shows as Waiting. */
  public Fault whileSqlRuns() {
    return at(Point.BEFORE_SQL, 0);
  }

  /** Happens inside a submitted instance, once its statement has taken effect. */
  public Fault afterSqlRan() {
    return at(Point.AFTER_SQL, 0);
  }

  private Fault at(Point point, long position) {
    return new Fault(name, action, point, position);
  }

  @Override
  public String toString() {
    return name + " at " + point + (position > 0 ? " " + position : "");
  }
}
