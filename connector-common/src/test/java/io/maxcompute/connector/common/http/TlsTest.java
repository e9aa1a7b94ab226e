package io.maxcompute.connector.common.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.maxcompute.connector.common.config.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a server of our own, whose certificate is self-signed for 127.0.0.1. */
class TlsTest {
  private static final String PASSWORD = "only-a-test";
  private static SSLContext trusting;
  private HttpsServer server;

  @BeforeAll
  static void makeCertificate(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("keys.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    Process process =
        new ProcessBuilder(
                keytool,
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=test",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                file.toString(),
                "-storepass",
                PASSWORD)
            .start();
    assertThat(process.waitFor()).isZero();
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    trusting = SSLContext.getInstance("TLS");
    trusting.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
  }

  /** A port for each test, so that none gets the pooled connection of another. */
  @BeforeEach
  void startServer() throws IOException {
    server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(trusting));
    server.createContext(
        "/",
        exchange -> {
          byte[] count =
              Integer.toString(exchange.getRequestBody().readAllBytes().length)
                  .getBytes(StandardCharsets.UTF_8);
          exchange.sendResponseHeaders(200, count.length);
          exchange.getResponseBody().write(count);
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
  }

  @Test
  void aTrustedServerGetsTheWholeBodyButOnlyUnderItsOwnName() throws Exception {
    SSLContext original = SSLContext.getDefault();
    SSLContext.setDefault(trusting);
    try {
      assertThat(send("127.0.0.1")).isEqualTo("3000000");
      assertThatThrownBy(() -> send("localhost")).hasMessageContaining("SSLHandshakeException");
    } finally {
      SSLContext.setDefault(original);
    }
  }

  @Test
  void anUntrustedCertificateIsRefusedWithoutARetry() {
    assertThatThrownBy(() -> send("127.0.0.1"))
        .isInstanceOfSatisfying(
            ServiceException.class, e -> assertThat(e.kind()).isEqualTo(Failure.PERMANENT));
  }

  private String send(String host) {
    String endpoint = "https://" + host + ":" + server.getAddress().getPort();
    Settings settings =
        Settings.of(Map.of("endpoint", endpoint, "access-key-id", "a", "access-key-secret", "b"));
    Call call = Call.api("count bytes", "PUT", "count").body(out -> out.write(new byte[3_000_000]));
    return new ServiceClient(settings, () -> false).send(call, Reply::text);
  }
}
