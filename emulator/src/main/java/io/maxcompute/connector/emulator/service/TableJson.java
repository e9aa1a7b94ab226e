package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Generator;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JSON documents that describe a table. */
final class TableJson {
  private static final String RETAIN_HOURS = "acid.data.retain.hours";

  private TableJson() {}

  static JsonObject basic(Table table, Partition.Size size) {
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
    json.addProperty("size", size.bytes());
    json.addProperty("recordNum", size.records());
    json.add("columns", described(definition.columns, definition));
    json.add("partitionKeys", described(definition.partitionColumns, definition));
    return json;
  }

  static JsonObject extended(Table table, Partition.Size size) {
    Definition definition = table.definition;
    JsonObject reserved = new JsonObject();
    reserved.addProperty("Transactional", String.valueOf(definition.isTransactional()));
    reserved.addProperty("HasRowAccessPolicy", false);
    reserved.addProperty("schema_version", String.valueOf(definition.schemaVersion()));
    if (definition.isDelta() || !definition.clusterType.isEmpty()) {
      reserved.addProperty("ClusterType", definition.isDelta() ? "hash" : definition.clusterType);
      reserved.addProperty("BucketNum", definition.buckets);
      reserved.add(
          "ClusterCols",
          strings(definition.isDelta() ? definition.primaryKey : definition.clusterColumns));
      JsonArray sorted = new JsonArray();
      Map<String, String> orders = new LinkedHashMap<>(definition.sortColumns);
      definition.primaryKey.forEach(name -> orders.put(name, "asc"));
      orders.forEach(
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
      // The only one of the acid.* properties that any client of the vendor looks for here.
      reserved.addProperty(RETAIN_HOURS, definition.properties.getOrDefault(RETAIN_HOURS, "24"));
    }
    JsonObject json = basic(table, size);
    addStorage(size, json);
    json.addProperty("Reserved", reserved.toString());
    if (!definition.location.isEmpty()) {
      json.addProperty("location", definition.location);
    }
    return json;
  }

  /** What the extended description of a table or a partition says of its files. */
  static void addStorage(Partition.Size size, JsonObject json) {
    json.addProperty("IsArchived", false);
    // The service keeps three copies.
    json.addProperty("PhysicalSize", size.bytes() < 0 ? -1 : 3 * size.bytes());
    json.addProperty("FileNum", Long.signum(size.bytes()));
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

  /** The id differs from the position, to catch a client that confuses the two. */
  static long columnId(int position) {
    return position + 101L;
  }

  static JsonArray strings(List<String> values) {
    JsonArray array = new JsonArray();
    values.forEach(array::add);
    return array;
  }

  private static JsonArray described(List<Field> fields, Definition table) {
    JsonArray columns = columns(fields, "isNullable");
    for (int i = 0; i < fields.size(); i++) {
      Generator generator = table.generators.get(fields.get(i).name());
      if (generator != null) {
        JsonObject column = columns.get(i).getAsJsonObject();
        column.addProperty("hasGenerateExpression", true);
        column.addProperty(
            "generateExpression", expression(generator, fields.get(i), table).toString());
      }
    }
    return columns;
  }

  /** The nodes of an expression in post-order: the arguments, then their function. */
  private static JsonArray expression(Generator generator, Field result, Definition table) {
    JsonArray nodes = new JsonArray();
    Field source = table.columns.get(Field.indexOf(table.columns, generator.column()));
    JsonObject reference = new JsonObject();
    reference.addProperty("name", source.name());
    node(nodes, "leafExprDesc", source.type().toString()).add("reference", reference);
    generator
        .constants()
        .forEach(text -> node(nodes, "leafExprDesc", "string").addProperty("constant", text));
    JsonObject call = node(nodes, "functionCall", result.type().toString());
    call.addProperty("name", generator.function());
    call.addProperty("parameterCount", 1 + generator.constants().size());
    return nodes;
  }

  /** Adds a node, and returns its content. */
  private static JsonObject node(JsonArray nodes, String kind, String type) {
    JsonObject content = new JsonObject();
    content.addProperty("type", type);
    JsonObject node = new JsonObject();
    node.add(kind, content);
    nodes.add(node);
    return content;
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
