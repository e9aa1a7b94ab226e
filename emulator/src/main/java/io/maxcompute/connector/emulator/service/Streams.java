package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import io.maxcompute.connector.emulator.wire.Codec;
import io.maxcompute.connector.emulator.wire.Format;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stream upload: rows show as soon as their request ends, and a repeated request repeats them. */
final class Streams {
  private static final class StreamSession {
    final String id;
    final TableName name;
    final Table table;

    /** The partition's values, or null if each request names its own. */
    final @Nullable List<String> partition;

    final int schemaVersion;
    final List<Field> columns;
    long lastBatch;
    long lastBatchMillis;

    StreamSession(Table table, @Nullable List<String> partition, int schemaVersion, Instant now) {
      Definition definition = table.definition;
      this.id = Sessions.newId(now);
      this.name = table.name();
      this.table = table;
      this.partition = partition;
      this.schemaVersion = schemaVersion;
      this.columns =
          schemaVersion == definition.schemaVersion()
              ? definition.columns
              : definition.earlierColumns.get(schemaVersion - 1);
    }
  }

  private final Catalog catalog;
  private final Map<String, StreamSession> sessions = new HashMap<>();

  Streams(Catalog catalog) {
    this.catalog = catalog;
  }

  Reply create(Call call) {
    Table table = Target.table(catalog, call, Streams::takesStreams);
    int latest = table.definition.schemaVersion();
    long version = call.number("schema_version", latest);
    if (version < 1 || version > latest) {
      throw new ServiceError(404, "NoSuchSchema", "The table has no schema version " + version);
    } else if (call.has("zorder_columns")) {
      throw ServiceError.unsupported("zorder_columns");
    }
    List<String> partition =
        call.isTrue("dynamic_partition")
            ? null
            : Target.of(catalog, call, Streams::takesStreams).partition().values;
    StreamSession session = new StreamSession(table, partition, (int) version, catalog.clock.now());
    sessions.put(session.id, session);
    return describe(call, session);
  }

  Reply get(Call call) {
    return describe(call, find(call));
  }

  /** Ends the session; its rows stay. */
  Reply abort(Call call) {
    sessions.remove(find(call).id);
    return Reply.empty(200);
  }

  Reply write(Call call) throws IOException {
    Metrics metrics = new Metrics();
    StreamSession session;
    synchronized (catalog) {
      session = find(call);
    }
    if (!Sessions.namesSlot(call)) {
      throw ServiceError.invalid("A stream's request names its slot and that slot's server");
    }
    Codec codec = Codec.ofContent(call.header("content-encoding"), Format.RECORD);
    Rows rows = Sessions.receive(catalog, call, Format.RECORD, codec, session.columns);
    if (rows.count() != call.number("record_count", rows.count())) {
      throw ServiceError.invalid("record_count differs from the " + rows.count() + " rows sent");
    }
    synchronized (catalog) {
      append(call, find(call), rows);
      return Reply.empty(200)
          .with("odps-tunnel-routed-server", Sessions.server(call))
          .with("odps-tunnel-slot-num", "1")
          .with("odps-tunnel-batch-id", Long.toString(session.lastBatch))
          .with(Metrics.HEADER, metrics.toJson());
    }
  }

  private void append(Call call, StreamSession session, Rows rows) {
    Table table = session.table;
    int latest = table.definition.schemaVersion();
    if (catalog.table(session.name) != table || table.definition.columnDrops > 0) {
      throw new ServiceError(
          409,
          "TableModified",
          session.name + " has been made anew, or has lost columns, since the session began");
    } else if (call.isTrue("check_latest_schema") && session.schemaVersion != latest) {
      throw new ServiceError(
          412,
          "SchemaModified",
          "The columns of %s have changed".formatted(session.name),
          Map.of("odps-tunnel-latest-schema-version", Integer.toString(latest)));
    }
    Instant now = catalog.clock.now();
    List<String> values = PartitionSpecs.leaf(table, call.param("partition"));
    if (session.partition == null) {
      table.addPartitions(List.of(values), now);
    } else if (!session.partition.equals(values)) {
      throw new ServiceError(
          400, "InvalidResourceSpec", "The partition differs from the session's");
    }
    table.write(table.partition(values), rows, false, now);
    session.lastBatch++;
    session.lastBatchMillis = now.toEpochMilli();
  }

  private StreamSession find(Call call) {
    StreamSession session = sessions.get(call.param("uploadid"));
    if (session == null || !session.name.equals(call.route().tableName())) {
      throw new ServiceError(404, "StreamSessionNotFound", "The stream session does not exist.");
    }
    return session;
  }

  private static boolean takesStreams(Definition table) {
    return !table.isTransactional() && table.clusterType.isEmpty() && table.columnDrops == 0;
  }

  private static Reply describe(Call call, StreamSession session) {
    JsonArray slots = new JsonArray();
    slots.add(TableJson.strings(List.of("0", Sessions.server(call))));
    JsonObject json = new JsonObject();
    json.addProperty("session_name", session.id);
    json.addProperty("status", "normal");
    json.addProperty("schema_version", Integer.toString(session.schemaVersion));
    json.addProperty("last_batch_id", session.lastBatch);
    json.addProperty("last_batch_commit_time", session.lastBatchMillis);
    json.add(
        "schema",
        TableJson.tunnelSchema(session.columns, session.table.definition.partitionColumns));
    json.add("slots", slots);
    return Reply.json(200, json);
  }
}
