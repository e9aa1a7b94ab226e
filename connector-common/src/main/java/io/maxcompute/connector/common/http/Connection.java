package io.maxcompute.connector.common.http;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;

/** A socket to one endpoint, which may serve several requests in turn. */
final class Connection {
  static final int CHUNK_BYTES = 64 * 1024;
  private static final int CONNECT_MILLIS = 10_000;

  // Reads larger than the buffer bypass it, so a small one saves a copy of the data.
  private static final Http1Config CONFIG =
      Http1Config.custom()
          .setBufferSize(8192)
          .setChunkSizeHint(CHUNK_BYTES)
          .setMaxLineLength(CHUNK_BYTES)
          .setMaxHeaderCount(256)
          .build();

  final URI endpoint;
  final Socket tcp;
  final DefaultBHttpClientConnection http = new DefaultBHttpClientConnection(CONFIG);
  private final boolean direct;
  private Socket socket;

  /** Does not connect yet. */
  Connection(URI endpoint) {
    this.endpoint = endpoint;
    ProxySelector proxies = ProxySelector.getDefault();
    Proxy proxy = proxies == null ? Proxy.NO_PROXY : proxies.select(endpoint).get(0);
    direct = proxy.type() == Proxy.Type.DIRECT;
    tcp = new Socket(proxy);
    socket = tcp;
  }

  /** Does nothing if it is connected already. */
  void connect() throws IOException {
    if (tcp.isConnected()) {
      return;
    }
    boolean secure = endpoint.getScheme().equals("https");
    int port = endpoint.getPort() >= 0 ? endpoint.getPort() : secure ? 443 : 80;
    tcp.connect(
        direct
            ? new InetSocketAddress(endpoint.getHost(), port)
            : InetSocketAddress.createUnresolved(endpoint.getHost(), port),
        CONNECT_MILLIS);
    tcp.setTcpNoDelay(true);
    socket = secure ? secured(port) : tcp;
    http.bind(socket);
  }

  boolean hasInput() throws IOException {
    return socket.getInputStream().available() > 0;
  }

  /** For an idle connection: whether the server has left it open. */
  boolean isUsable() {
    try {
      return !http.isStale();
    } catch (IOException e) {
      return false;
    }
  }

  /** Closes the socket under TLS, which never blocks. Safe from any thread. */
  void drop() {
    try {
      tcp.close();
    } catch (IOException ignored) {
      // The socket is released even when closing it fails.
    }
  }

  private Socket secured(int port) throws IOException {
    SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
    SSLSocket tls = (SSLSocket) factory.createSocket(tcp, endpoint.getHost(), port, true);
    SSLParameters parameters = tls.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    tls.setSSLParameters(parameters);
    tls.startHandshake();
    return tls;
  }
}
