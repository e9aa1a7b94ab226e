package io.maxcompute.connector.common.service;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;

/**
 * The service's description of an upsert session.
 *
 * @param columnIds one for each column; empty where the service gives none
 * @param slots for each bucket, where its rows go
 */
public record UpsertStatus(
    String id,
    String state,
    List<Column> columns,
    List<String> columnIds,
    List<String> hashKey,
    String hasher,
    boolean allowsPartialUpdates,
    List<Slot> slots) {

  public record Slot(String id, String server) {}

  static UpsertStatus parse(JsonObject json) {
    TreeMap<Integer, Slot> slots = new TreeMap<>();
    for (JsonElement element : Json.list(json, "slots")) {
      JsonObject slot = element.getAsJsonObject();
      for (JsonElement bucket : Json.list(slot, "buckets")) {
        slots.put(
            bucket.getAsInt(),
            new Slot(Json.required(slot, "slot_id"), Json.required(slot, "worker_addr")));
      }
    }
    JsonObject schema = json.getAsJsonObject("schema");
    UpsertStatus status =
        new UpsertStatus(
            Json.required(json, "id"),
            Json.required(json, "status").toLowerCase(Locale.ROOT),
            SchemaJson.columns(schema, "columns"),
            Json.list(schema, "columns").stream()
                .map(column -> Json.text(column.getAsJsonObject(), "column_id"))
                .toList(),
            Json.list(json, "hash_key").stream().map(JsonElement::getAsString).toList(),
            Json.text(json, "hasher"),
            Json.isTrue(json, "enable_partial_update"),
            List.copyOf(slots.values()));
    if (status.isOpen()
        && (slots.isEmpty() || slots.firstKey() != 0 || slots.lastKey() != slots.size() - 1)) {
      throw new IllegalArgumentException("the buckets are not numbered from zero without a gap");
    }
    return status;
  }

  boolean isOpen() {
    return state.equals("normal");
  }

  /** Open, or with a commit under way. */
  public boolean isLive() {
    return isOpen() || state.equals("committing");
  }
}
