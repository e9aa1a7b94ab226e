package io.maxcompute.connector.emulator.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One request and its response, for a handler on a thread of its own. */
public final class Exchange {
  private final Channel channel;
  private final String method;
  private final String path;
  private final Map<String, String> params = new TreeMap<>();
  private final Map<String, String> headers = new TreeMap<>();
  private final boolean keepAlive;
  private final RequestBody body;
  private @Nullable ResponseBody response;
  private boolean chunked;

  Exchange(Channel channel, HttpRequest request, RequestBody body) {
    this.channel = channel;
    this.body = body;
    this.method = request.method().name();
    this.keepAlive = HttpUtil.isKeepAlive(request);
    QueryStringDecoder uri = new QueryStringDecoder(request.uri(), UTF_8, true, 1024, true);
    this.path = uri.path();
    uri.parameters().forEach((name, values) -> params.put(name, values.get(0)));
    request.headers().forEach(h -> headers.put(h.getKey().toLowerCase(Locale.ROOT), h.getValue()));
  }

  public String method() {
    return method;
  }

  public String path() {
    return path;
  }

  public Map<String, String> params() {
    return Collections.unmodifiableMap(params);
  }

  public Map<String, String> headers() {
    return Collections.unmodifiableMap(headers);
  }

  public RequestBody body() {
    return body;
  }

  public boolean isOpen() {
    return channel.isActive();
  }

  /** Sends the status and headers, and returns the stream for the body. */
  public OutputStream respond(Reply reply, Duration idleLimit, Pacer pacer) {
    body.discard();
    HttpResponse head =
        new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(reply.status()));
    reply.headers().forEach(head.headers()::set);
    chunked = reply.length() < 0;
    if (chunked) {
      head.headers().set("Transfer-Encoding", "chunked");
    } else {
      head.headers().set("Content-Length", reply.length());
    }
    channel.write(head);
    response = new ResponseBody(channel, idleLimit, pacer);
    return response;
  }

  /** Ends the response. */
  public void finish() throws IOException {
    ChannelFuture sent = requireNonNull(response).finish();
    if (!keepAlive) {
      sent.addListener(ChannelFutureListener.CLOSE);
    }
  }

  /** Ends a response short of its content: properly if it is chunked, else by closing. */
  public void finishEarly() throws IOException {
    if (chunked) {
      finish();
    } else {
      drop();
    }
  }

  /** Closes the connection behind what has been flushed. */
  public void drop() {
    if (response != null) {
      response.release();
    }
    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }
}
