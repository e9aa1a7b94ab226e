package io.maxcompute.connector.common.service;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import java.util.List;

/**
 * A session of stream upload.
 *
 * @param slots where its requests may go
 */
public record StreamSession(
    TablePartition target,
    String id,
    String schemaVersion,
    List<Column> columns,
    List<UpsertStatus.Slot> slots) {
  static StreamSession parse(TablePartition target, JsonObject json) {
    List<UpsertStatus.Slot> slots =
        Json.list(json, "slots").stream()
            .map(JsonElement::getAsJsonArray)
            .map(
                slot -> new UpsertStatus.Slot(slot.get(0).getAsString(), slot.get(1).getAsString()))
            .toList();
    if (slots.isEmpty() || Json.text(json, "status").equalsIgnoreCase("init")) {
      throw new IllegalArgumentException("the session has no slot yet");
    }
    return new StreamSession(
        target,
        Json.required(json, "session_name"),
        Json.text(json, "schema_version"),
        SchemaJson.columns(json.getAsJsonObject("schema"), "columns"),
        slots);
  }

  @Override
  public String toString() {
    return "stream session " + id + " of " + target;
  }
}
