package io.maxcompute.connector.common.http;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.List;

/** Reads fields of the service's JSON, in which any field may be missing. */
public final class Json {
  private Json() {}

  /** A number, boolean or string as text; empty when absent. */
  public static String text(JsonObject object, String field) {
    JsonElement value = object.get(field);
    return value == null || value.isJsonNull() ? "" : value.getAsString();
  }

  public static String required(JsonObject object, String field) {
    String text = text(object, field);
    if (text.isEmpty()) {
      throw new IllegalArgumentException("field " + field + " is missing");
    }
    return text;
  }

  public static long number(JsonObject object, String field, long whenAbsent) {
    String text = text(object, field);
    return text.isEmpty() ? whenAbsent : Long.parseLong(text);
  }

  public static boolean isTrue(JsonObject object, String field) {
    return text(object, field).equalsIgnoreCase("true");
  }

  public static List<JsonElement> list(JsonObject object, String field) {
    JsonElement value = object.get(field);
    return value == null || value.isJsonNull() ? List.of() : value.getAsJsonArray().asList();
  }
}
