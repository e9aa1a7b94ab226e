package io.maxcompute.connector.emulator.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.List;
import java.util.function.Function;

/**
 * The fields of a Storage API request. All are required, because it is unknown which ones the
 * service lets a client omit.
 */
record JsonBody(JsonObject json) {
  static JsonBody of(Call call) {
    try {
      return new JsonBody(JsonParser.parseString(new String(call.body(), UTF_8)).getAsJsonObject());
    } catch (RuntimeException e) {
      throw ServiceError.invalid("The body is not a JSON object");
    }
  }

  String text(String name) {
    return field(name, JsonElement::getAsString);
  }

  long number(String name) {
    return field(name, JsonElement::getAsLong);
  }

  boolean isTrue(String name) {
    return field(name, JsonElement::getAsBoolean);
  }

  JsonBody object(String name) {
    return new JsonBody(field(name, JsonElement::getAsJsonObject));
  }

  List<String> texts(String name) {
    return field(
        name,
        list -> list.getAsJsonArray().asList().stream().map(JsonElement::getAsString).toList());
  }

  private <T> T field(String name, Function<JsonElement, T> as) {
    try {
      return as.apply(json.get(name));
    } catch (RuntimeException e) {
      throw ServiceError.invalid("The field " + name + " is missing or of the wrong type");
    }
  }
}
