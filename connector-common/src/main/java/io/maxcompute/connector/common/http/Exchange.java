package io.maxcompute.connector.common.http;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * One request and its reply, on a connection of its own. Owning the socket gives what the commit
 * protocol needs: no hidden resend, a timeout on writes, and a body that can be abandoned without
 * its end mark. With that mark the service would keep half a block.
 */
final class Exchange implements Closeable {
  private static final int CHUNK_BYTES = 64 * 1024;
  private static final int CONNECT_MILLIS = 10_000;

  // Reads larger than the buffer bypass it, so a small one saves a copy of the data.
  private static final Http1Config HTTP =
      Http1Config.custom()
          .setBufferSize(8192)
          .setChunkSizeHint(CHUNK_BYTES)
          .setMaxLineLength(CHUNK_BYTES)
          .setMaxHeaderCount(256)
          .build();

  private final URI url;
  private final Socket tcp;
  private final boolean direct;
  private final Watchdog watchdog;
  private final TransferStats stats;
  private final DefaultBHttpClientConnection connection = new DefaultBHttpClientConnection(HTTP);
  private final LongAdder bytesRead = new LongAdder();
  private Socket socket;
  private @Nullable IOException writeFailure;

  Exchange(URI url, Duration timeout, BooleanSupplier cancelled, TransferStats stats) {
    this.url = url;
    this.stats = stats;
    ProxySelector proxies = ProxySelector.getDefault();
    Proxy proxy = proxies == null ? Proxy.NO_PROXY : proxies.select(url).get(0);
    direct = proxy.type() == Proxy.Type.DIRECT;
    tcp = new Socket(proxy);
    socket = tcp;
    watchdog = new Watchdog(tcp, timeout, cancelled);
  }

  /** Connects. Until this returns, the service has seen nothing. */
  void connect() throws IOException {
    boolean secure = url.getScheme().equals("https");
    int port = url.getPort() >= 0 ? url.getPort() : secure ? 443 : 80;
    InetSocketAddress address =
        direct
            ? new InetSocketAddress(url.getHost(), port)
            : InetSocketAddress.createUnresolved(url.getHost(), port);
    watchdog.watch(
        () -> {
          tcp.connect(address, CONNECT_MILLIS);
          tcp.setTcpNoDelay(true);
          socket = secure ? secured(port) : tcp;
          connection.bind(socket);
          return 0;
        });
  }

  ClassicHttpResponse send(Call call, Map<String, String> headers) throws IOException {
    String query = url.getRawQuery();
    ClassicHttpRequest request =
        new BasicClassicHttpRequest(
            call.method, null, null, url.getRawPath() + (query == null ? "" : "?" + query));
    request.addHeader("Host", url.getRawAuthority());
    request.addHeader("Connection", "close");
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
      connection.sendRequestHeader(request);
      watchdog.watch(() -> sendEntity(request));
    } catch (HttpException e) {
      throw new IOException(e);
    } catch (IOException e) {
      if (writeFailure == null) {
        throw e;
      }
    }
    return receive();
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
        int count = watchdog.watch(() -> content.read(bytes, offset, length));
        stats.addBytes(Math.max(count, 0));
        bytesRead.add(Math.max(count, 0));
        return count;
      }
    };
  }

  long bytesRead() {
    return bytesRead.sum();
  }

  /** Drops the connection. Safe from any thread. */
  @Override
  public void close() {
    watchdog.close();
  }

  private Socket secured(int port) throws IOException {
    SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
    SSLSocket tls = (SSLSocket) factory.createSocket(tcp, url.getHost(), port, true);
    SSLParameters parameters = tls.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    tls.setSSLParameters(parameters);
    tls.startHandshake();
    return tls;
  }

  private int sendEntity(ClassicHttpRequest request) throws IOException {
    try {
      if (request.getEntity() != null) {
        connection.sendRequestEntity(request);
      }
      connection.flush();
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
      if (!complete && !tcp.isClosed()) {
        if (writeFailure == null) {
          close();
        } else {
          tcp.shutdownOutput();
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
              received[0] = connection.receiveResponseHeader();
              if (received[0] == null) {
                throw new IOException("the connection was closed without a reply");
              }
              connection.receiveResponseEntity(received[0]);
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
        for (int done = 0; done < length; done += CHUNK_BYTES) {
          if (socket.getInputStream().available() > 0) {
            throw new IOException("the server replied before the request was complete");
          }
          watchdog.progress();
          out.write(bytes, offset + done, Math.min(CHUNK_BYTES, length - done));
        }
        stats.addBytes(length);
      } catch (IOException e) {
        writeFailure = watchdog.explain(e);
        throw e;
      }
    }
  }
}
