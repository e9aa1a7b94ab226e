package io.maxcompute.connector.common.http;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Objects;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.jspecify.annotations.Nullable;

/** A reply whose body is still on the connection. */
public final class Reply implements Closeable {
  /** Turns a successful reply into a value. Any exception counts as an unreadable reply. */
  public interface Parser<T> {
    T parse(Reply reply) throws IOException;
  }

  /** Far above the largest control reply, a list of 20,000 blocks. */
  private static final int MAX_TEXT_BYTES = 64 << 20;

  private final Call call;
  private final URI endpoint;
  private final Exchange exchange;
  private final ClassicHttpResponse response;
  private final InputStream body;

  Reply(Call call, URI endpoint, Exchange exchange, ClassicHttpResponse response)
      throws IOException {
    this.call = call;
    this.endpoint = endpoint;
    this.exchange = exchange;
    this.response = response;
    HttpEntity entity = response.getEntity();
    body = entity == null ? InputStream.nullInputStream() : exchange.watched(entity.getContent());
  }

  public int status() {
    return response.getCode();
  }

  public @Nullable String header(String name) {
    Header header = response.getFirstHeader(name);
    return header == null ? null : header.getValue();
  }

  /** The service's time. Compare its timestamps with this, since our clock may differ. */
  public Instant serverTime() {
    String date = header("Date");
    return date == null
        ? Instant.now()
        : DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from);
  }

  /** How long the server asks us to wait before a retry; zero if it does not say. */
  Duration retryAfter() {
    String value = Objects.requireNonNullElse(header("Retry-After"), "0").strip();
    try {
      return value.matches("\\d{1,9}")
          ? Duration.ofSeconds(Long.parseLong(value))
          : Duration.between(
              serverTime(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from));
    } catch (DateTimeException e) {
      return Duration.ZERO;
    }
  }

  public InputStream body() {
    return body;
  }

  /** How much of the body has been read so far. */
  public long bytesRead() {
    return exchange.bytesRead();
  }

  public String text() throws IOException {
    return new String(body.readNBytes(MAX_TEXT_BYTES), StandardCharsets.UTF_8);
  }

  public JsonObject json() throws IOException {
    return JsonParser.parseString(text()).getAsJsonObject();
  }

  public Xml xml() throws IOException {
    return Xml.parse(text());
  }

  /** A failure found in this reply's body, with the endpoint, status and request id. */
  public ServiceException failure(Failure kind, String problem, @Nullable Throwable cause) {
    return new ServiceException(call, endpoint, this, "", problem, kind, cause);
  }

  /** Never waits for what is unread. Safe from any thread. */
  @Override
  public void close() {
    exchange.close();
  }
}
