package io.maxcompute.connector.emulator.service;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.BadValueException;
import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Behaviour.OldSessions;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.KeyedRows;
import io.maxcompute.connector.emulator.wire.Codec;
import io.maxcompute.connector.emulator.wire.Format;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Upsert sessions on Delta tables. Changes apply in the order of their arrival, at the commit. */
final class Upserts {
  private static final DataType BIGINT = DataType.of(Kind.BIGINT);
  private static final List<Field> TRAILING_COLUMNS =
      List.of(
          new Field("__version", BIGINT),
          new Field("__app_version", BIGINT),
          new Field("__operation", DataType.of(Kind.TINYINT), false, ""),
          new Field("__key_cols", DataType.array(BIGINT)),
          new Field("__value_cols", DataType.array(BIGINT)));

  private static final class Upsert {
    final String id;
    final Target target;
    final Instant expires;
    final List<Consumer<KeyedRows>> changes = new ArrayList<>();
    String status = "normal";

    Upsert(Target target, Instant now, Duration lifetime) {
      this.id = Sessions.newId(now);
      this.target = target;
      this.expires = now.plus(lifetime);
    }
  }

  private final Catalog catalog;
  private final Map<String, Upsert> sessions = new HashMap<>();

  Upserts(Catalog catalog) {
    this.catalog = catalog;
  }

  Reply create(Call call) {
    long hours = call.number("lifecycle", 24);
    if (hours < 1 || hours > 24) {
      throw ServiceError.invalid("The lifecycle of a session is from 1 to 24 hours");
    }
    Target target = Target.of(catalog, call, Definition::isDelta);
    Upsert upsert = new Upsert(target, catalog.clock.now(), Duration.ofHours(hours));
    sessions.put(upsert.id, upsert);
    return describe(call, upsert);
  }

  Reply get(Call call) {
    return describe(call, find(call));
  }

  Reply write(Call call) throws IOException {
    Upsert upsert;
    synchronized (catalog) {
      upsert = requireOpen(find(call));
    }
    if (!Sessions.namesSlot(call)) {
      throw ServiceError.invalid("An upsert names its slot and that slot's server");
    }
    Codec codec = Codec.ofContent(call.header("content-encoding"), Format.RECORD);
    List<byte[]> body = Sessions.receiveBody(catalog, call);
    // NOT NULL is checked for each change, since deletes and partial updates leave columns out.
    List<Field> fields = new ArrayList<>();
    upsert.target.columns().forEach(column -> fields.add(new Field(column.name(), column.type())));
    fields.addAll(TRAILING_COLUMNS);
    List<Batch> batches = new ArrayList<>();
    Format.RECORD.read(body, codec, fields, batches::add);
    batches.forEach(batch -> catalog.valueRules().check(fields, batch));
    List<List<@Nullable Object>> records = Rows.of(batches).values(fields);
    if (records.size() != call.number("record_count", -1)) {
      throw ServiceError.invalid("record_count differs from the " + records.size() + " rows sent");
    }
    long bucket = call.number("bucketid", -1);
    synchronized (catalog) {
      requireOpen(upsert)
          .changes
          .addAll(records.stream().map(r -> change(upsert.target, bucket, r)).toList());
    }
    return Reply.empty(200);
  }

  Reply commit(Call call) {
    Upsert upsert = find(call);
    if (!upsert.status.equals("committed")) {
      Target target = requireOpen(upsert).target;
      target.checkExists(catalog);
      KeyedRows rows = new KeyedRows(target.table().definition, target.partition().rows());
      upsert.changes.forEach(change -> change.accept(rows));
      target.table().replace(target.partition(), rows, catalog.clock.now());
      end(upsert, "committed");
    }
    return describe(call, upsert);
  }

  Reply abort(Call call) {
    end(requireOpen(find(call)), "aborted");
    return Reply.empty(200);
  }

  private static Consumer<KeyedRows> change(
      Target target, long bucket, List<@Nullable Object> record) {
    Definition table = target.table().definition;
    List<Field> columns = target.columns();
    List<@Nullable Object> row = record.subList(0, columns.size());
    int expected = Buckets.of(table, row);
    if (expected != bucket) {
      throw ServiceError.invalid("A row of bucket " + expected + " was sent to bucket " + bucket);
    }
    byte operation = (Byte) requireNonNull(record.get(columns.size() + 2));
    if (operation == 'D') {
      return rows -> rows.delete(row);
    } else if (operation != 'U') {
      throw ServiceError.invalid("Unknown operation " + operation);
    }
    List<?> ids = record.get(columns.size() + 4) instanceof List<?> listed ? listed : List.of();
    List<Integer> positions =
        IntStream.range(0, columns.size())
            .filter(i -> ids.isEmpty() || ids.contains(TableJson.columnId(i)))
            .boxed()
            .toList();
    if (!ids.isEmpty() && (!table.allowsPartialUpdates() || positions.size() != ids.size())) {
      throw ServiceError.invalid(
          "A partial update needs acid.partial.fields.update.enable=true and valid column ids: "
              + ids);
    }
    for (int position : positions) {
      if (row.get(position) == null && !columns.get(position).nullable()) {
        throw new BadValueException("NULL is not allowed").in(columns.get(position));
      }
    }
    return ids.isEmpty() ? rows -> rows.put(row) : rows -> rows.update(row, positions);
  }

  private void end(Upsert upsert, String status) {
    upsert.status = status;
    upsert.changes.clear();
    if (catalog.behaviour.forgetFinishedUpserts()) {
      sessions.remove(upsert.id);
    }
  }

  private Upsert find(Call call) {
    Upsert upsert = sessions.get(call.param("upsertid"));
    OldSessions answer = catalog.behaviour.oldSessions();
    boolean old = upsert != null && catalog.clock.now().isAfter(upsert.expires);
    if (upsert == null || (old && answer == OldSessions.FORGOTTEN)) {
      throw new ServiceError(404, "UpsertSessionNotFound", "The upsert session does not exist.");
    }
    upsert.target.checkAddressedBy(call);
    if (old && !(answer == OldSessions.REMEMBERED && upsert.status.equals("committed"))) {
      end(upsert, "expired");
    }
    return upsert;
  }

  private static Upsert requireOpen(Upsert upsert) {
    if (!upsert.status.equals("normal")) {
      String code = upsert.status.equals("aborted") ? "SessionAborted" : "SessionStatusConflict";
      throw new ServiceError(409, code, "The upsert session is " + upsert.status);
    }
    return upsert;
  }

  private static Reply describe(Call call, Upsert upsert) {
    Definition table = upsert.target.table().definition;
    JsonArray buckets = new JsonArray();
    IntStream.range(0, table.buckets).forEach(buckets::add);
    JsonObject slot = new JsonObject();
    slot.addProperty("slot_id", "0");
    slot.addProperty("worker_addr", Sessions.server(call));
    slot.add("buckets", buckets);
    JsonArray slots = new JsonArray();
    slots.add(slot);
    JsonObject json = new JsonObject();
    json.addProperty("id", upsert.id);
    json.addProperty("status", upsert.status);
    json.addProperty("hasher", Buckets.HASHER);
    json.addProperty("enable_partial_update", table.allowsPartialUpdates());
    json.add("hash_key", TableJson.strings(table.primaryKey));
    json.add("schema", upsert.target.schema());
    json.add("slots", slots);
    return Reply.json(200, json);
  }
}
