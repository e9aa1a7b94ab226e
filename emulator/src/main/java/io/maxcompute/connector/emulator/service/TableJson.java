package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Table;
import java.util.List;

/** The JSON documents that describe a table. */
final class TableJson {
  private TableJson() {}

  static JsonObject basic(Table table) {
    Definition definition = table.definition;
    JsonObject json = new JsonObject();
    json.addProperty("tableName", table.name().table());
    json.addProperty("owner", table.owner);
    json.addProperty("comment", definition.comment);
    json.addProperty("createTime", table.created.getEpochSecond());
    json.addProperty("lastDDLTime", table.created.getEpochSecond());
    json.addProperty("lastModifiedTime", table.modified().getEpochSecond());
    json.addProperty("lifecycle", definition.lifecycleDays);
    json.addProperty("isVirtualView", definition.type == Definition.Type.VIRTUAL_VIEW);
    json.addProperty("isMaterializedView", definition.type == Definition.Type.MATERIALIZED_VIEW);
    json.addProperty("isExternal", definition.type == Definition.Type.EXTERNAL_TABLE);
    if (definition.isView()) {
      json.addProperty("viewText", definition.viewText);
    }
    json.addProperty("size", table.partitions().stream().mapToLong(p -> p.rows().bytes()).sum());
    json.addProperty(
        "recordNum", table.partitions().stream().mapToLong(p -> p.rows().count()).sum());
    json.add("columns", columns(definition.columns, "isNullable"));
    json.add("partitionKeys", columns(definition.partitionColumns, "isNullable"));
    return json;
  }

  static JsonObject extended(Table table) {
    Definition definition = table.definition;
    JsonObject reserved = new JsonObject();
    reserved.addProperty("Transactional", String.valueOf(definition.isTransactional()));
    reserved.addProperty("HasRowAccessPolicy", false);
    if (definition.isDelta() || !definition.clusterType.isEmpty()) {
      reserved.addProperty("ClusterType", definition.isDelta() ? "hash" : definition.clusterType);
      reserved.addProperty("BucketNum", definition.buckets);
      reserved.add(
          "ClusterCols",
          strings(definition.isDelta() ? definition.primaryKey : definition.clusterColumns));
      JsonArray sorted = new JsonArray();
      definition.sortColumns.forEach(
          (name, order) -> {
            JsonObject column = new JsonObject();
            column.addProperty("col", name);
            column.addProperty("order", order);
            sorted.add(column);
          });
      reserved.add("SortCols", sorted);
    }
    if (definition.isDelta()) {
      reserved.add("PrimaryKey", strings(definition.primaryKey));
    }
    JsonObject json = basic(table);
    json.addProperty("Reserved", reserved.toString());
    if (!definition.location.isEmpty()) {
      json.addProperty("location", definition.location);
    }
    return json;
  }

  /** The schema of a Tunnel session. */
  static JsonObject tunnelSchema(List<Field> columns, List<Field> partitionColumns) {
    JsonObject json = new JsonObject();
    JsonArray data = columns(columns, "nullable");
    for (int i = 0; i < data.size(); i++) {
      data.get(i).getAsJsonObject().addProperty("column_id", String.valueOf(columnId(i)));
    }
    json.add("columns", data);
    json.add("partitionKeys", columns(partitionColumns, "nullable"));
    return json;
  }

  /** Not the position itself, so that a client which takes one for the other is found out. */
  static long columnId(int position) {
    return position + 101L;
  }

  static JsonArray strings(List<String> values) {
    JsonArray array = new JsonArray();
    values.forEach(array::add);
    return array;
  }

  private static JsonArray columns(List<Field> fields, String nullableKey) {
    JsonArray columns = new JsonArray();
    for (Field field : fields) {
      JsonObject column = new JsonObject();
      column.addProperty("name", field.name());
      column.addProperty("type", field.type().toString());
      column.addProperty("comment", field.comment());
      column.addProperty(nullableKey, field.nullable());
      columns.add(column);
    }
    return columns;
  }
}
