package io.maxcompute.connector.emulator.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A response that has yet to be sent.
 *
 * @param length the body's size, or -1 to send it in chunks
 */
public record Reply(int status, Map<String, String> headers, long length, Body body) {
  /** Writes a body. */
  public interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  public static Reply of(int status, String contentType, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return new Reply(
        status, Map.of("Content-Type", contentType), bytes.length, out -> out.write(bytes));
  }

  public static Reply empty(int status) {
    return of(status, "text/plain", "");
  }

  public static Reply json(int status, JsonObject json) {
    return of(status, "application/json", json.toString());
  }

  public static Reply stream(Body body) {
    return new Reply(200, Map.of("Content-Type", "application/octet-stream"), -1, body);
  }

  public Reply with(String header, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(header, value);
    return new Reply(status, more, length, body);
  }
}
