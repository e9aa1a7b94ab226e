package io.maxcompute.connector.common.http;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.maxcompute.connector.common.config.Credentials;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/**
 * The code and message of an error reply: JSON from Tunnel, XML from the API, anything from a
 * proxy.
 */
record ErrorBody(String code, String message) {
  private static final int LONGEST_MESSAGE = 2000;
  private static final int LONGEST_EXCERPT = 200;

  static ErrorBody read(Reply reply, Credentials credentials) throws IOException {
    String text = reply.text().strip();
    ErrorBody parsed = parse(text);
    if (!parsed.code.isEmpty()) {
      // A refusal may quote the token it refuses.
      return new ErrorBody(
          parsed.code, shorten(withoutSecrets(parsed.message, credentials), LONGEST_MESSAGE));
    }
    String excerpt =
        shorten(withoutSecrets(text, credentials), 50 * LONGEST_EXCERPT)
            .replaceAll("<[^>]*>", " ")
            .replaceAll("\\s+", " ")
            .strip();
    return new ErrorBody(
        "",
        excerpt.isEmpty()
            ? "the error reply is empty"
            : "the reply is not from MaxCompute: " + shorten(excerpt, LONGEST_EXCERPT));
  }

  /** The text without the key's secret and token, whether plain or escaped for a URL or JSON. */
  static String withoutSecrets(String text, Credentials key) {
    String clean = text;
    for (String secret :
        List.of(Objects.requireNonNullElse(key.securityToken(), ""), key.accessKeySecret())) {
      // No real secret is this short, and replacing a placeholder would garble ordinary words.
      if (secret.length() > 3) {
        clean =
            clean
                .replace(secret, "***")
                .replace(URLEncoder.encode(secret, StandardCharsets.UTF_8), "***")
                .replace(secret.replace("/", "\\/"), "***");
      }
    }
    return clean;
  }

  /** Whether the key itself is refused, and not just this use of it. */
  boolean refusesKey(int status) {
    return status == 401
        || code.equals("Unauthorized")
        || code.equals("AuthenticationRequestExpired")
        || message.contains("ODPS-0410051");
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
