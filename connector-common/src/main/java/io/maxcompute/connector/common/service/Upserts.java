package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.RateLimit;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.wire.WireFormat;
import java.io.IOException;

/** The calls on upsert sessions. */
public final class Upserts {
  /** The status of a reply that says a bucket's slot is now on another server. */
  public static final int SLOT_MOVED = 308;

  public static final String FORGOTTEN = "UpsertSessionNotFound";

  private static final String ROUTED_SERVER = "odps-tunnel-routed-server";

  private final ServiceClient http;

  Upserts(ServiceClient http) {
    this.http = http;
  }

  /** A session whose reply is lost stays empty and expires. */
  public UpsertStatus open(TablePartition target) {
    Call call =
        Call.tunnel("open an upsert into " + target, "POST", target, "upserts")
            .onSession()
            .param("slotnum", 1)
            .param("lifecycle", 24);
    return http.send(call, Upserts::parse);
  }

  public UpsertStatus status(PendingUpsert session) {
    return http.send(call("read the status of", "GET", session).onSession(), Upserts::parse);
  }

  /**
   * Asks once to add rows to a bucket.
   *
   * @param body records in the settings' compression, {@code length} bytes of them
   */
  public void write(
      PendingUpsert session,
      int bucket,
      UpsertStatus.Slot slot,
      long rows,
      RequestBody body,
      long length) {
    http.sendOnce(
        call("write bucket " + bucket + " of", "PUT", session)
            .param("bucketid", bucket)
            .param("slotid", slot.id())
            .param("record_count", rows)
            .header(ROUTED_SERVER, slot.server())
            .header(
                "Content-Encoding",
                WireFormat.RECORD.contentEncoding(http.settings().get(Options.COMPRESSION)))
            .limitedBy(RateLimit.UPSERT_WRITES, session.target())
            .body(body::writeTo, length),
        reply -> true);
  }

  /** Sends one request. The service expects it to be repeated until the commit is done. */
  public UpsertStatus requestCommit(PendingUpsert session, UpsertStatus known) {
    return http.sendOnce(
        routed(call("commit", "POST", session), known)
            .limitedBy(RateLimit.UPSERT_COMMITS, session.target()),
        Upserts::parse);
  }

  /** Does nothing to a session that is not open. */
  public void abort(PendingUpsert session) {
    try {
      UpsertStatus status = status(session);
      if (status.isOpen()) {
        http.send(routed(call("abort", "DELETE", session), status), reply -> true);
      }
    } catch (ServiceException e) {
      if (!e.hasCode(FORGOTTEN, "SessionAborted")) {
        throw e;
      }
    }
  }

  private static Call routed(Call call, UpsertStatus status) {
    return call.onSession()
        .header(ROUTED_SERVER, status.slots().isEmpty() ? null : status.slots().get(0).server());
  }

  private static Call call(String verb, String method, PendingUpsert session) {
    return Call.tunnel(verb + " " + session, method, session.target(), "upserts")
        .param("upsertid", session.id());
  }

  private static UpsertStatus parse(Reply reply) throws IOException {
    return UpsertStatus.parse(reply.json());
  }
}
