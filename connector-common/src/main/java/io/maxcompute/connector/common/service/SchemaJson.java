package io.maxcompute.connector.common.service;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;

/** Column lists as the API and Tunnel send them. */
public final class SchemaJson {
  private SchemaJson() {}

  public static List<Column> columns(JsonObject schema, String field) {
    return Json.list(schema, field).stream().map(SchemaJson::column).toList();
  }

  private static Column column(JsonElement element) {
    JsonObject column = element.getAsJsonObject();
    // The API and Tunnel spell this field differently.
    String nullable = Json.text(column, "isNullable") + Json.text(column, "nullable");
    String comment = Json.text(column, "comment");
    return new Column(
        Json.required(column, "name"),
        McType.parse(Json.required(column, "type")),
        !nullable.contains("false"),
        comment.isEmpty() ? null : comment);
  }
}
