package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.wire.WireFormat;
import java.util.concurrent.ThreadLocalRandom;

/** The calls of stream upload. Rows show when their request ends, and a repeat repeats them. */
public final class StreamUploads {
  private final ServiceClient http;

  StreamUploads(ServiceClient http) {
    this.http = http;
  }

  /** The partition must exist. A session whose reply is lost stays empty. */
  public StreamSession open(TablePartition target) {
    return http.send(
        Call.tunnel("open a stream upload to " + target, "POST", target, "streams").onSession(),
        reply -> StreamSession.parse(target, reply.json()));
  }

  /**
   * Asks once to add rows. The service refuses them if the table's columns have changed.
   *
   * @param records in the settings' compression
   */
  public void write(StreamSession session, long rows, byte[] records) {
    UpsertStatus.Slot slot =
        session.slots().get(ThreadLocalRandom.current().nextInt(session.slots().size()));
    http.sendOnce(
        Call.tunnel("write to " + session, "PUT", session.target(), "streams")
            .onSession()
            .param("uploadid", session.id())
            .param("slotid", slot.id())
            .param("record_count", rows)
            .paramIfPresent(
                "schema_version",
                session.schemaVersion().isEmpty() ? null : session.schemaVersion())
            .param("check_latest_schema", true)
            .header("odps-tunnel-routed-server", slot.server())
            .header("odps-tunnel-slot-num", Integer.toString(session.slots().size()))
            .header(
                "Content-Encoding",
                WireFormat.RECORD.contentEncoding(http.settings().get(Options.COMPRESSION)))
            .body(out -> out.write(records), records.length),
        reply -> true);
  }

  /** Whether the failure says that a new session is needed. */
  public static boolean isStale(ServiceException failure) {
    return failure.status() == Upserts.SLOT_MOVED
        || failure.hasCode("StreamSessionNotFound", "SchemaModified");
  }
}
