package io.maxcompute.connector.common.service;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Xml;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import java.util.List;
import java.util.Optional;

/** Lists and describes tables. */
public final class Tables {
  /** A listed table. Materialised views count as views. */
  public record Entry(String name, boolean isView) {}

  private record Described(String type, JsonObject schema) {}

  private final ServiceClient http;

  Tables(ServiceClient http) {
    this.http = http;
  }

  public List<Entry> list(Namespace namespace) {
    Call call =
        Call.api(
                "list the tables of " + namespace, "GET", "projects", namespace.project(), "tables")
            // A plain listing leaves out the type.
            .flag("extended")
            .paramIfPresent("curr_schema", namespace.schema());
    return Paging.all(
        http,
        call,
        "Table",
        (table, reply) -> new Entry(table.text("Name"), table.text("Type").endsWith("VIEW")));
  }

  public Optional<TableInfo> find(TableId id) {
    try {
      return Optional.of(describe(id));
    } catch (ServiceException e) {
      if (e.isNotFound()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public TableInfo describe(TableId id) {
    Call call = Call.api("describe table " + id, "GET", id);
    Described table = http.send(call, reply -> described(reply.xml()));
    JsonObject schema = table.schema();
    TableInfo.Kind kind = declaredKind(table);
    JsonObject extended =
        kind == TableInfo.Kind.STANDARD
            ? http.send(call.flag("extended"), reply -> described(reply.xml())).schema()
            : new JsonObject();
    JsonObject reserved = reserved(extended);
    List<String> primaryKey =
        Json.list(reserved, "PrimaryKey").stream().map(JsonElement::getAsString).toList();
    if (Json.isTrue(reserved, "Transactional")) {
      kind = primaryKey.isEmpty() ? TableInfo.Kind.TRANSACTIONAL : TableInfo.Kind.DELTA;
    } else if (!Json.text(reserved, "ClusterType").isEmpty()) {
      kind = TableInfo.Kind.CLUSTERED;
    }
    String comment = Json.text(schema, "comment");
    return new TableInfo(
        id,
        kind,
        SchemaJson.columns(schema, "columns"),
        SchemaJson.columns(schema, "partitionKeys"),
        primaryKey,
        comment.isEmpty() ? null : comment,
        Json.number(schema, "lifecycle", -1),
        new StoredSize(Json.number(schema, "size", 0), Json.number(schema, "recordNum", -1)),
        TableProperties.of(kind, schema, extended, reserved));
  }

  private static Described described(Xml table) {
    JsonObject schema =
        JsonParser.parseString(table.expect("Table").text("Schema")).getAsJsonObject();
    return new Described(table.text("Type"), schema);
  }

  private static JsonObject reserved(JsonObject extended) {
    String reserved = Json.text(extended, "Reserved");
    return reserved.isEmpty()
        ? new JsonObject()
        : JsonParser.parseString(reserved).getAsJsonObject();
  }

  private static TableInfo.Kind declaredKind(Described table) {
    if (table.type().equals("MATERIALIZED_VIEW")
        || Json.isTrue(table.schema(), "isMaterializedView")) {
      return TableInfo.Kind.MATERIALIZED_VIEW;
    }
    if (table.type().equals("VIRTUAL_VIEW") || Json.isTrue(table.schema(), "isVirtualView")) {
      return TableInfo.Kind.VIEW;
    }
    boolean external =
        table.type().equals("EXTERNAL_TABLE")
            || table.type().equals("OBJECT_TABLE")
            || Json.isTrue(table.schema(), "isExternal");
    return external ? TableInfo.Kind.EXTERNAL : TableInfo.Kind.STANDARD;
  }
}
