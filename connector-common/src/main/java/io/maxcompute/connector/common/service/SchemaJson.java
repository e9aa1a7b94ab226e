package io.maxcompute.connector.common.service;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.ArrayList;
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
    Column plain =
        new Column(
            Json.required(column, "name"),
            McType.parse(Json.required(column, "type")),
            !nullable.contains("false"),
            comment.isEmpty() ? null : comment);
    String expression = Json.text(column, "generateExpression");
    return Json.isTrue(column, "hasGenerateExpression") || !expression.isEmpty()
        ? plain.generatedBy(toSql(expression))
        : plain;
  }

  /**
   * The service lists an expression's nodes with the operands before their function. One that is
   * not understood must not keep the table from being read.
   */
  private static String toSql(String expression) {
    try {
      List<String> operands = new ArrayList<>();
      for (JsonElement node : JsonParser.parseString(expression).getAsJsonArray()) {
        JsonObject call = node.getAsJsonObject().getAsJsonObject("functionCall");
        if (call == null) {
          JsonObject leaf = node.getAsJsonObject().getAsJsonObject("leafExprDesc");
          JsonObject reference = leaf.getAsJsonObject("reference");
          operands.add(
              reference == null
                  ? Sql.literal(Json.text(leaf, "constant"))
                  : Sql.name(Json.required(reference, "name")));
        } else {
          int count = (int) Json.number(call, "parameterCount", operands.size());
          List<String> arguments = operands.subList(operands.size() - count, operands.size());
          String sql = Json.required(call, "name") + "(" + String.join(", ", arguments) + ")";
          arguments.clear();
          operands.add(sql);
        }
      }
      return operands.size() == 1 ? operands.get(0) : expression;
    } catch (RuntimeException e) {
      return expression;
    }
  }
}
