package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.StorageBehaviour;
import io.maxcompute.connector.emulator.wire.Codec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Read sessions of the Storage API, version 2. */
final class StorageReads {
  private static final String ROUTE_TOKEN = "x-odps-max-storage-route-token";
  private static final int MOST_BATCH_ROWS = 20_000;

  private static final class ReadSession {
    final String id;
    final StorageScan scan;
    final boolean fails;

    /** How often each split has been asked for. */
    final Map<Long, Integer> reads = new HashMap<>();

    Instant expires;
    int initPolls;

    ReadSession(Catalog catalog, StorageScan scan) {
      this.scan = scan;
      id = Sessions.newId(catalog.clock.now());
      expires = catalog.clock.now().plus(Sessions.LIFETIME);
      initPolls = catalog.behaviour.initiatingPolls();
      fails = catalog.behaviour.storage().refusal() == StorageBehaviour.Refusal.FAILED_SESSIONS;
    }

    /**
     * The token changes when the session becomes ready, to catch a client that keeps the first one.
     */
    String routeToken() {
      return (initPolls > 0 ? "planner-" : "reader-") + id;
    }
  }

  private final Catalog catalog;
  private final ResponseCache cache;
  private final Map<String, ReadSession> sessions = new HashMap<>();

  StorageReads(Catalog catalog, ResponseCache cache) {
    this.catalog = catalog;
    this.cache = cache;
  }

  static void checkQuota(Catalog catalog) {
    if (catalog.behaviour.storage().refusal() == StorageBehaviour.Refusal.UNKNOWN_QUOTA) {
      throw new ServiceError(404, "QuotaNotExist", "The quota does not exist");
    }
  }

  Reply create(Call call) {
    checkQuota(catalog);
    switch (catalog.behaviour.storage().refusal()) {
      case SWITCHED_OFF ->
          throw new ServiceError(
              403, "NoPermission", "Open storage is not enabled for this tenant");
      case OLD_DEPLOYMENT ->
          throw new ServiceError(
              400, "InvalidProjectTable", "The project or table name is not valid");
      case GATEWAY_PAGE -> {
        return Reply.of(501, "text/html", "<html>Not Implemented</html>");
      }
      default -> {}
    }
    ReadSession session = new ReadSession(catalog, new StorageScan(catalog, call));
    sessions.put(session.id, session);
    return describe(session, 201);
  }

  Reply get(Call call) {
    JsonBody.of(call);
    ReadSession session = find(call);
    session.initPolls = Math.max(0, session.initPolls - 1);
    if (call.isTrue("session_refresh") && status(session).equals("NORMAL")) {
      session.expires = catalog.clock.now().plus(Sessions.LIFETIME);
    }
    return describe(session, 200);
  }

  Reply read(Call call) {
    ReadSession session = find(call);
    StorageScan scan = session.scan;
    String status = status(session);
    if (status.equals("EXPIRED")) {
      // A user reports this of the service: status 200, and an error where the schema should be.
      return Reply.stream(
          out ->
              out.write(
                  new ServiceError(400, "SessionExpired", "The session has expired").inStream()));
    } else if (!status.equals("NORMAL")) {
      throw Sessions.conflict(status);
    } else if (!call.header(ROUTE_TOKEN).equals(session.routeToken())) {
      throw ServiceError.invalid("The request lacks the session's latest route token");
    }
    scan.checkUnchanged(catalog);
    JsonBody body = JsonBody.of(call);
    if (scan.byRows) {
      StorageScan.Block range = range(call, scan, body.number("SkipRowNum"));
      StorageStream stream = stream(call, body, scan, MOST_BATCH_ROWS);
      Reply.Body rows = out -> stream.write(List.of(range), call.faults(), out);
      return Reply.stream(
          call.faults().nextRow() == Long.MAX_VALUE
              ? cache.through(List.of(scan.identity, range.from(), range.to(), stream), rows)
              : rows);
    }
    long index = call.number("Index", -1);
    if (index < 0 || index >= scan.splits.size()) {
      throw ServiceError.invalid("The session has no split with the Index " + call.param("Index"));
    } else if (body.number("SkipRowNum") != 0) {
      throw ServiceError.unsupported("SkipRowNum in the split mode Size");
    }
    List<StorageScan.Block> blocks = new ArrayList<>(scan.splits.get((int) index));
    int earlier = session.reads.merge(index, 1, Integer::sum) - 1;
    if (earlier > 0 && catalog.behaviour.storage().reordersSplits()) {
      Collections.reverse(blocks);
    }
    // A repeated read gets other batch sizes, because the service does not promise the same ones.
    StorageStream stream = stream(call, body, scan, earlier == 0 ? MOST_BATCH_ROWS : earlier);
    return Reply.stream(out -> stream.write(blocks, call.faults(), out));
  }

  private static StorageScan.Block range(Call call, StorageScan scan, long skipped) {
    long offset = call.number("Offset", -1);
    long count = call.number("Count", -1);
    if (offset < 0
        || count <= 0
        || count > scan.rows.count() - offset
        || skipped < 0
        || skipped > count) {
      throw ServiceError.invalid("Offset and Count must name some of the session's rows");
    }
    return new StorageScan.Block(scan.rows, offset + skipped, offset + count);
  }

  private static StorageStream stream(Call call, JsonBody body, StorageScan scan, int firstRows) {
    long batchRows = body.number("MaxBatchRows");
    long batchBytes = body.number("MaxBatchRawSize");
    JsonBody format = body.object("DataFormat");
    if (batchRows < 1 || batchRows > MOST_BATCH_ROWS) {
      throw ServiceError.invalid("MaxBatchRows must be 1 to " + MOST_BATCH_ROWS);
    } else if (batchBytes != 0 && (batchBytes < 1 << 20 || batchBytes > 256 << 20)) {
      throw ServiceError.invalid("MaxBatchRawSize must be 0, or 1 to 256 MB");
    } else if (!format.text("Type").equals("Arrow") || !format.text("Version").equals("V5")) {
      throw ServiceError.invalid("The only data format is Arrow V5");
    } else if (body.isTrue("DataColumnsUnordered")) {
      throw ServiceError.unsupported("DataColumnsUnordered");
    }
    List<String> narrowed = body.texts("DataColumns");
    List<Field> columns =
        new ArrayList<>(
            narrowed.isEmpty() ? scan.dataColumns : StorageScan.named(narrowed, scan.dataColumns));
    columns.addAll(scan.partitionColumns);
    return new StorageStream(
        scan.schema,
        columns,
        scan.units,
        Codec.accepted(call.header("accept-encoding"), List.of(Codec.LZ4, Codec.ZSTD)),
        (int) Math.min(firstRows, batchRows),
        (int) batchRows,
        batchBytes);
  }

  private ReadSession find(Call call) {
    ReadSession session = sessions.get(call.param("SessionId"));
    if (session == null) {
      throw new ServiceError(404, "SessionNotFound", "The read session does not exist");
    } else if (catalog.table(call.route().tableName()) != session.scan.table) {
      throw new ServiceError(400, "InvalidResourceSpec", "The table differs from the session's");
    }
    return session;
  }

  private String status(ReadSession session) {
    if (catalog.clock.now().isAfter(session.expires)) {
      return "EXPIRED";
    }
    return session.initPolls > 0 ? "INIT" : session.fails ? "CRITICAL" : "NORMAL";
  }

  private Reply describe(ReadSession session, int httpStatus) {
    StorageScan scan = session.scan;
    String status = status(session);
    boolean ready = status.equals("NORMAL");
    JsonObject json = new JsonObject();
    json.addProperty("SessionId", session.id);
    json.addProperty("SessionStatus", status);
    json.addProperty("SessionType", "batch_read");
    json.addProperty("ExpirationTime", session.expires.toEpochMilli());
    json.addProperty(
        "Message", status.equals("CRITICAL") ? "The session could not be planned" : "");
    json.addProperty("SplitMode", scan.byRows ? "RowOffset" : "Size");
    // The counts are 0 until the session is ready, to catch a client that does not wait.
    json.addProperty("RecordCount", !scan.byRows ? -1 : ready ? scan.rows.count() : 0);
    json.addProperty("SplitsCount", scan.byRows ? -1 : ready ? scan.splits.size() : 0);
    JsonObject schema = new JsonObject();
    schema.add("DataColumns", columns(scan.dataColumns, scan.schema));
    schema.add("PartitionColumns", columns(scan.partitionColumns, scan.schema));
    json.add("DataSchema", schema);
    return Reply.json(httpStatus, json).with(ROUTE_TOKEN, session.routeToken());
  }

  /** The vendor's client expects that an empty list may come as an empty object. */
  private static JsonElement columns(List<Field> columns, List<Field> all) {
    JsonArray list = new JsonArray();
    for (Field column : columns) {
      JsonObject json = new JsonObject();
      json.addProperty("Name", column.name());
      json.addProperty("Type", column.type().toString());
      json.addProperty("Comment", column.comment());
      json.addProperty("Nullable", column.nullable());
      json.addProperty("ColumnId", all.indexOf(column) + 1);
      list.add(json);
    }
    return columns.isEmpty() ? new JsonObject() : list;
  }
}
