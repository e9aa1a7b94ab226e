package io.maxcompute.connector.common.service;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.http.RateLimit;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.wire.WireFormat;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The calls on upload sessions. When and whether to make them is the write package's job. */
public final class Uploads {
  /** The largest value that a project takes unless its owner raised the limit. */
  public static final long DEFAULT_MAX_FIELD_SIZE = 8 << 20;

  /** The blocks, and the sessions, that one table takes in five minutes. */
  public static final int BLOCKS_PER_FIVE_MINUTES = RateLimit.BLOCKS.count();

  private final ServiceClient http;

  Uploads(ServiceClient http) {
    this.http = http;
  }

  /** Opens a session. One whose reply is lost stays invisible and expires. */
  public UploadStatus open(TablePartition target, boolean overwrite) {
    Call call =
        Call.tunnel("open an upload to " + target, "POST", target)
            .onSession()
            .flag("uploads")
            .paramIfPresent("overwrite", overwrite ? "true" : null)
            .limitedBy(RateLimit.UPLOAD_SESSIONS, target.table());
    return http.send(
        call,
        reply -> {
          JsonObject json = reply.json();
          if (overwrite && Json.text(json, "IsOverwrite").equalsIgnoreCase("false")) {
            throw new MaxComputeException(
                "Cannot overwrite "
                    + target
                    + ": this server would append instead. Set sink.mode=staged.");
          }
          return status(target, json);
        });
  }

  public UploadStatus status(UploadSession session, boolean withBlocks) {
    Call call =
        call("read the status of " + session, "GET", session)
            .onSession()
            .param("getblockid", withBlocks);
    return http.send(call, reply -> status(session.target(), reply.json()));
  }

  /**
   * Writes one block, replacing any earlier one of its id.
   *
   * @param version zero for none
   * @param body in the given format and the settings' compression
   */
  public void writeBlock(
      UploadSession session, int blockId, long version, WireFormat format, RequestBody body) {
    http.send(block(session, blockId, version, format, body), reply -> true);
  }

  /** As {@link #writeBlock} without a version, but it tries only once. */
  public void writeBlockOnce(
      UploadSession session, int blockId, WireFormat format, RequestBody body) {
    http.sendOnce(block(session, blockId, 0, format, body), reply -> true);
  }

  private Call block(
      UploadSession session, int blockId, long version, WireFormat format, RequestBody body) {
    Call call =
        block(session, blockId)
            .paramIfPresent("block_version", version > 0 ? Long.toString(version) : null)
            .header(
                "Content-Encoding",
                format.contentEncoding(http.settings().get(Options.COMPRESSION)))
            .body(body::writeTo);
    return format == WireFormat.ARROW ? call.flag("arrow") : call;
  }

  /** The call that writes one block, still without its body. */
  public Call block(UploadSession session, int blockId) {
    return call("write block " + blockId + " of " + session, "PUT", session)
        .param("blockid", blockId)
        .limitedBy(RateLimit.BLOCKS, session.target().table());
  }

  /** Asks once for a commit. Only the session's status says whether it happened. */
  public void requestCommit(UploadSession session) {
    http.sendOnce(
        call("commit " + session, "POST", session)
            .onSession()
            .limitedBy(RateLimit.COMMITS, session.target().table()),
        reply -> true);
  }

  private static Call call(String action, String method, UploadSession session) {
    return Call.tunnel(action, method, session.target()).param("uploadid", session.id());
  }

  private static UploadStatus status(TablePartition target, JsonObject json) {
    Map<Integer, UploadStatus.Block> blocks = new HashMap<>();
    for (JsonElement element : Json.list(json, "UploadedBlockList")) {
      JsonObject block = element.getAsJsonObject();
      blocks.put(
          Integer.valueOf(Json.required(block, "BlockID")),
          new UploadStatus.Block(
              Long.parseLong(Json.required(block, "RecordCount")),
              Json.number(block, "Version", 0),
              Json.text(block, "FileName") + "@" + Json.text(block, "CreateTime")));
    }
    JsonObject schema = json.getAsJsonObject("Schema");
    return new UploadStatus(
        new UploadSession(target, Json.required(json, "UploadID")),
        Json.required(json, "Status").toLowerCase(Locale.ROOT),
        SchemaJson.columns(schema == null ? new JsonObject() : schema, "columns"),
        Json.number(json, "MaxFieldSize", DEFAULT_MAX_FIELD_SIZE),
        blocks);
  }
}
