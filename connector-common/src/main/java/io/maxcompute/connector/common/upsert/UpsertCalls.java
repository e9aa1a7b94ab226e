package io.maxcompute.connector.common.upsert;

import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.table.TablePartition;
import java.io.IOException;

/** The calls on upsert sessions. */
final class UpsertCalls {
  /** The status of a reply that says a bucket's slot is now on another server. */
  static final int SLOT_MOVED = 308;

  static final String FORGOTTEN = "UpsertSessionNotFound";

  private static final String ROUTED_SERVER = "odps-tunnel-routed-server";

  private final ServiceClient http;

  UpsertCalls(ServiceClient http) {
    this.http = http;
  }

  /** A session whose reply is lost stays empty and expires. */
  UpsertStatus open(TablePartition target) {
    Call call =
        Call.tunnel("open an upsert into " + target, "POST", target, "upserts")
            .onSession()
            .param("slotnum", 1)
            .param("lifecycle", 24);
    return http.send(call, UpsertCalls::parse);
  }

  UpsertStatus status(PendingUpsert session) {
    return http.send(call("read the status of", "GET", session).onSession(), UpsertCalls::parse);
  }

  /** The call that adds rows to a bucket, still without its body. */
  Call write(PendingUpsert session, int bucket, UpsertStatus.Slot slot, long rows) {
    return call("write bucket " + bucket + " of", "PUT", session)
        .param("bucketid", bucket)
        .param("slotid", slot.id())
        .param("record_count", rows)
        .header(ROUTED_SERVER, slot.server())
        .limitedTo("10 MB/s for each bucket, and as many transfers at once as the quota has slots");
  }

  /** Asks once. Asking again is how the service expects a commit to be awaited. */
  UpsertStatus requestCommit(PendingUpsert session, UpsertStatus known) {
    return http.sendOnce(
        routed(call("commit", "POST", session), known)
            .limitedTo("about one commit a minute for each Delta partition"),
        UpsertCalls::parse);
  }

  /** Does nothing to a session that is not open. */
  void abort(PendingUpsert session) {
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
