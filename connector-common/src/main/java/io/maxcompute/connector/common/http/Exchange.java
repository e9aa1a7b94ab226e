package io.maxcompute.connector.common.http;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * One request and its reply. Owning the socket gives what the commit protocol needs: no hidden
 * resend, a timeout on writes, and a body that can be abandoned without its end mark. If the end
 * mark were sent, the service would keep the incomplete block.
 */
final class Exchange implements Closeable {
  private final URI url;
  private final Connection connection;
  private final Watchdog watchdog;
  private final TransferStats stats;
  private final LongAdder bytesRead = new LongAdder();
  private final AtomicBoolean closed = new AtomicBoolean();
  private @Nullable IOException writeFailure;
  private volatile boolean keepsAlive;
  private volatile boolean replyIsRead;

  Exchange(
      Connection connection,
      URI url,
      Duration timeout,
      BooleanSupplier cancelled,
      TransferStats stats) {
    this.connection = connection;
    this.url = url;
    this.stats = stats;
    watchdog = new Watchdog(connection, timeout, cancelled);
  }

  /** Connects. Until this returns, the service has seen nothing. */
  void connect() throws IOException {
    watchdog.watch(
        () -> {
          connection.connect();
          return 0;
        });
  }

  ClassicHttpResponse send(Call call, Map<String, String> headers) throws IOException {
    String query = url.getRawQuery();
    ClassicHttpRequest request =
        new BasicClassicHttpRequest(
            call.method, null, null, url.getRawPath() + (query == null ? "" : "?" + query));
    request.addHeader("Host", url.getRawAuthority());

    headers.forEach(request::addHeader);
    if (call.bodyLength == Call.CHUNKED) {
      request.addHeader("Transfer-Encoding", "chunked");
    } else {
      request.addHeader("Content-Length", call.bodyLength);
    }
    Call.Body body = call.body;
    if (body != null) {
      request.setEntity(
          new EntityTemplate(call.bodyLength, null, null, out -> writeBody(body, out)));
    }
    try {
      connection.http.sendRequestHeader(request);
      watchdog.watch(() -> sendEntity(request));
    } catch (HttpException e) {
      throw new IOException(e);
    } catch (IOException e) {
      if (writeFailure == null) {
        throw e;
      }
    }
    ClassicHttpResponse response = receive();
    // A refusal can come before the server has read the whole body.
    keepsAlive =
        (body == null || response.getCode() < 300)
            && DefaultConnectionReuseStrategy.INSTANCE.keepAlive(request, response, null);
    replyIsRead = response.getEntity() == null || response.getEntity().getContentLength() == 0;
    return response;
  }

  /** The body of the reply, with every read watched and counted. */
  InputStream watched(InputStream content) {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (replyIsRead) {
          // The connection may already serve another request.
          return -1;
        }
        int count = watchdog.watch(() -> content.read(bytes, offset, length));
        stats.addBytes(Math.max(count, 0));
        bytesRead.add(Math.max(count, 0));
        replyIsRead = count < 0;
        return count;
      }
    };
  }

  long bytesRead() {
    return bytesRead.sum();
  }

  /** Drops the connection, unless the reply was read to its end. Safe from any thread. */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    if (watchdog.stop() && keepsAlive && replyIsRead) {
      ConnectionPool.release(connection);
    } else {
      connection.drop();
    }
  }

  private int sendEntity(ClassicHttpRequest request) throws IOException {
    try {
      if (request.getEntity() != null) {
        connection.http.sendRequestEntity(request);
      }
      connection.http.flush();
      return 0;
    } catch (HttpException e) {
      throw new IOException(e);
    }
  }

  private void writeBody(Call.Body body, OutputStream out) throws IOException {
    boolean complete = false;
    try {
      body.writeTo(new BodyStream(out));
      complete = true;
    } finally {
      // The library writes the end mark even after a failure. Make sure it cannot arrive.
      if (!complete && !connection.tcp.isClosed()) {
        if (writeFailure == null) {
          close();
        } else {
          connection.tcp.shutdownOutput();
        }
      }
    }
  }

  /** After a failed write the server may still have said why it hung up. */
  private ClassicHttpResponse receive() throws IOException {
    ClassicHttpResponse[] received = new ClassicHttpResponse[1];
    try {
      watchdog.watch(
          () -> {
            try {
              received[0] = connection.http.receiveResponseHeader();
              if (received[0] == null) {
                throw new IOException("the connection was closed without a reply");
              }
              connection.http.receiveResponseEntity(received[0]);
              return 0;
            } catch (HttpException e) {
              throw new IOException("the reply is not HTTP", e);
            }
          });
    } catch (IOException e) {
      throw writeFailure == null ? e : writeFailure;
    }
    if (writeFailure != null && received[0].getCode() < 300) {
      throw writeFailure;
    }
    return received[0];
  }

  /** Restarts the timeout with every chunk, and stops at a reply that comes early. */
  private final class BodyStream extends OutputStream {
    private final OutputStream out;

    BodyStream(OutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      try {
        for (int done = 0; done < length; done += Connection.CHUNK_BYTES) {
          if (connection.hasInput()) {
            throw new IOException("the server replied before the request was complete");
          }
          watchdog.progress();
          out.write(bytes, offset + done, Math.min(Connection.CHUNK_BYTES, length - done));
        }
        stats.addBytes(length);
      } catch (IOException e) {
        writeFailure = watchdog.explain(e);
        throw e;
      }
    }
  }
}
