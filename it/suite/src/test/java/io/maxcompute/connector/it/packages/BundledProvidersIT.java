package io.maxcompute.connector.it.packages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.EmulatorExtension;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The vendor's credential providers still work once they are trimmed and relocated. */
class BundledProvidersIT {
  @RegisterExtension static final EmulatorExtension EMULATOR = new EmulatorExtension();

  @Test
  void takesAKeyFromTheCliProfile() throws IOException {
    Launcher launcher = Drivers.launcher("provider-profile");
    Files.writeString(
        Files.createDirectories(launcher.directory().resolve(".aliyun")).resolve("config.json"),
        """
        {"current": "work", "profiles": [{"name": "work", "mode": "AK",
          "access_key_id": "%s", "access_key_secret": "%s"}]}"""
            .formatted(Emulator.ACCESS_KEY_ID, Emulator.ACCESS_KEY_SECRET));

    assertDownloads(launcher, "profile", Map.of());
  }

  @Test
  void takesATemporaryKeyFromAUri() throws IOException {
    EMULATOR.accounts().addTemporary("from-uri", "secret", "token");
    byte[] answer =
        """
        {"Code": "Success", "AccessKeyId": "from-uri", "AccessKeySecret": "secret",
         "SecurityToken": "token", "Expiration": "2999-01-01T00:00:00Z"}"""
            .getBytes(UTF_8);
    HttpServer issuer =
        HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    issuer.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, answer.length);
          exchange.getResponseBody().write(answer);
          exchange.close();
        });
    issuer.start();
    try {
      String uri = "http://127.0.0.1:" + issuer.getAddress().getPort() + "/";
      assertDownloads(
          Drivers.launcher("provider-uri"), "uri", Map.of("ALIBABA_CLOUD_CREDENTIALS_URI", uri));
    } finally {
      issuer.stop(0);
    }
  }

  private static void assertDownloads(
      Launcher launcher, String provider, Map<String, String> variables) throws IOException {
    EMULATOR.sql("CREATE TABLE " + provider + "_rows (id BIGINT)");
    EMULATOR.insert(provider + "_rows", List.of(List.of(7L)));
    Path jar = Engine.built("target/dist/maxcompute-tunnel.jar");
    ProcessBuilder command =
        launcher.java(List.of("-Duser.home=" + launcher.directory(), "-jar", jar.toString()));
    command.command().addAll(List.of("download", provider + "_rows", "-"));
    command.command().addAll(List.of("-o", "credentials.provider=" + provider));
    command.environment().put("MAXCOMPUTE_ENDPOINT", EMULATOR.endpoint());
    command.environment().put("MAXCOMPUTE_PROJECT", Emulator.PROJECT);
    command.environment().putAll(variables);

    String rows = new String(command.start().getInputStream().readAllBytes(), UTF_8);

    assertThat(rows).as(Files.readString(launcher.log())).isEqualTo("7\n");
  }
}
