package io.maxcompute.connector.common.http;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.maxcompute.connector.common.config.Credentials;
import java.io.IOException;

/**
 * The code and message of an error reply: JSON from Tunnel, XML from the API, anything from a
 * proxy.
 */
record ErrorBody(String code, String message) {
  private static final int LONGEST_MESSAGE = 2000;
  private static final int LONGEST_EXCERPT = 200;

  static ErrorBody read(Reply reply, Credentials credentials) throws IOException {
    String text = reply.text().strip();
    String token = credentials.securityToken();
    // A refusal may quote the token it refuses.
    text = token == null || token.isEmpty() ? text : text.replace(token, "***");
    ErrorBody parsed = parse(text);
    if (!parsed.code.isEmpty()) {
      return new ErrorBody(parsed.code, shorten(parsed.message, LONGEST_MESSAGE));
    }
    String excerpt =
        shorten(text, 50 * LONGEST_EXCERPT)
            .replaceAll("<[^>]*>", " ")
            .replaceAll("\\s+", " ")
            .strip();
    return new ErrorBody(
        "",
        excerpt.isEmpty()
            ? "the error reply is empty"
            : "the reply is not from MaxCompute: " + shorten(excerpt, LONGEST_EXCERPT));
  }

  private static ErrorBody parse(String text) {
    try {
      if (text.startsWith("{")) {
        JsonObject json = JsonParser.parseString(text).getAsJsonObject();
        return new ErrorBody(Json.text(json, "Code"), Json.text(json, "Message"));
      }
      Xml xml = Xml.parse(text);
      return new ErrorBody(xml.text("Code"), xml.text("Message"));
    } catch (RuntimeException e) {
      return new ErrorBody("", text);
    }
  }

  private static String shorten(String text, int limit) {
    return text.length() <= limit ? text : text.substring(0, limit) + "...";
  }
}
