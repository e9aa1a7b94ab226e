package io.maxcompute.connector.common.service;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Finds in a table's description the properties that a copy of it must be created with. */
final class TableProperties {
  private TableProperties() {}

  static Map<String, String> of(
      TableInfo.Kind kind, JsonObject schema, JsonObject extended, JsonObject reserved) {
    Map<String, String> properties = new TreeMap<>();
    if (kind == TableInfo.Kind.TRANSACTIONAL) {
      properties.put(TableDefinition.TRANSACTIONAL, "true");
    }
    if (kind == TableInfo.Kind.DELTA && reserved.has("BucketNum")) {
      properties.put("write.bucket.num", Json.text(reserved, "BucketNum"));
    }
    if (kind == TableInfo.Kind.TRANSACTIONAL || kind == TableInfo.Kind.DELTA) {
      addSettings(reserved, properties);
      if (extended.get("props") instanceof JsonObject props) {
        addSettings(props, properties);
      }
    }
    SchemaJson.columns(schema, "partitionKeys").stream()
        .map(Column::generateExpression)
        .filter(Objects::nonNull)
        .forEach(expression -> properties.put(TableDefinition.AUTO_PARTITION, expression));
    notCopyable(kind, schema)
        .ifPresent(reason -> properties.put(TableDefinition.NOT_COPYABLE, reason));
    return Collections.unmodifiableMap(properties);
  }

  /** Copies the settings among the fields. The rest are statistics and state. */
  private static void addSettings(JsonObject fields, Map<String, String> properties) {
    fields.keySet().stream()
        .filter(key -> key.startsWith("acid.") || key.startsWith("cdc."))
        .forEach(key -> properties.put(key, Json.text(fields, key)));
  }

  private static Optional<String> notCopyable(TableInfo.Kind kind, JsonObject schema) {
    return switch (kind) {
      case CLUSTERED -> Optional.of("is a clustered table");
      case EXTERNAL -> Optional.of("is an external table");
      case VIEW, MATERIALIZED_VIEW -> Optional.of("is a view");
      case STANDARD, TRANSACTIONAL, DELTA ->
          Json.list(schema, "columns").stream()
              .map(JsonElement::getAsJsonObject)
              .filter(
                  column ->
                      !(Json.text(column, "defaultValue") + Json.text(column, "generateExpression"))
                          .isEmpty())
              .map(
                  column ->
                      "has a default or generated value in column " + Json.text(column, "name"))
              .findFirst();
    };
  }
}
