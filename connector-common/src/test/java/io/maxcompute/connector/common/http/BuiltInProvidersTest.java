package io.maxcompute.connector.common.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.aliyun.credentials.utils.AuthUtils;
import com.sun.net.httpserver.HttpServer;
import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The providers that can be pointed at this machine. Every test also looks for leaked secrets. */
class BuiltInProvidersTest extends OnEmulator {
  private record Answer(int status, String body) {}

  private static final Duration LONG_LIFE = Duration.ofHours(6);

  /** Within the time before its expiry in which the library renews a key at every use. */
  private static final Duration SHORT_LIFE = Duration.ofMinutes(10);

  private static final Answer DOWN = new Answer(503, "down");
  private static final AtomicInteger KEYS = new AtomicInteger();
  private static final AtomicInteger FETCHES = new AtomicInteger();
  private static volatile Supplier<Answer> answers = () -> DOWN;
  private static HttpServer issuer;

  private CapturedLog log;

  @BeforeAll
  static void startIssuer() throws IOException {
    issuer = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    issuer.createContext(
        "/",
        exchange -> {
          FETCHES.incrementAndGet();
          Answer answer = answers.get();
          byte[] body = answer.body().getBytes(UTF_8);
          exchange.sendResponseHeaders(answer.status(), body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    issuer.start();
    AuthUtils.setEnvironmentCredentialsURI(
        "http://127.0.0.1:%d/keys?pass=canary-pass".formatted(issuer.getAddress().getPort()));
  }

  @AfterAll
  static void stopIssuer() {
    issuer.stop(0);
    AuthUtils.setEnvironmentCredentialsURI(null);
  }

  @BeforeEach
  void captureLog() {
    log = new CapturedLog();
  }

  @AfterEach
  void noSecretWasLogged() {
    log.close();
    // The issuer, which is the JDK's server, logs the requests that it gets.
    assertThat(
            log.text()
                .lines()
                .filter(line -> !line.matches("\\S+ (Exchange request line: )?GET /keys.*")))
        .noneMatch(line -> line.contains("canary"));
    assertThat(EMULATOR.requests()).noneMatch(request -> request.toString().contains("canary"));
    assertThat(EMULATOR.sqlRuns()).noneMatch(run -> run.toString().contains("canary"));
  }

  @Test
  void aRefusedKeyIsFetchedAgainAlthoughItHasNotExpired() {
    MaxCompute service = workingWith(LONG_LIFE);
    on(Operation.WRITE_BLOCK).once().inject(Fault.run(this::revoke).afterApplying());
    answers = () -> issue(LONG_LIFE);
    Jobs.write(service, "t", WriteMode.APPEND, List.of(Jobs.ids(1, 2), Jobs.ids(3, 4)));
    assertThat(EMULATOR.count("t")).isEqualTo(4);
    assertThat(FETCHES).hasValue(1);
  }

  @Test
  void aValidKeyStaysInUseWhileItsIssuerIsDown() {
    MaxCompute service = workingWith(SHORT_LIFE);
    answers = () -> DOWN;
    Jobs.write(service, "p", WriteMode.APPEND, List.of(List.of(List.of(1L, "x", "a"))));
    assertThat(EMULATOR.count("p")).isOne();
    assertThat(FETCHES).hasValue(1);
  }

  @Test
  void anIssuerThatHasWorkedIsAwaitedWhenItsKeyIsRefused() {
    MaxCompute service = workingWith(LONG_LIFE);
    revoke();
    answers = () -> FETCHES.get() <= 6 ? DOWN : issue(LONG_LIFE);
    assertThat(Jobs.read(service, "t")).isEmpty();
    assertThat(FETCHES).hasValue(7);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "500 {'Code': 'Busy', 'AccessKeySecret': 'canary-in-error'}",
        "200 {'Code': 'Success', 'AccessKeySecret': 'canary-without-expiry'}",
        "200 {'Code': 'Success', 'AccessKeySecret': 'canary-cut-off",
        "200 canary-plain-text"
      })
  void aFailureDoesNotQuoteTheIssuersReplyOrAddress(String reply) {
    workingWith(SHORT_LIFE);
    revoke();
    answers =
        () ->
            new Answer(
                Integer.parseInt(reply.substring(0, 3)), reply.substring(4).replace('\'', '"'));
    MaxCompute impatient = connect("credentials.provider", "uri", "retry.timeout", "100ms");
    Throwable failure = catchThrowable(() -> Jobs.read(impatient, "t"));
    assertThat(failure).hasMessageContaining("'credentials.provider' gave no credentials");
    assertThat(Throwables.getStackTrace(failure)).doesNotContain("canary");
  }

  @Test
  void aProfileIsReadAgainWhenItsKeyIsRefused(@TempDir Path home) throws IOException {
    Path file = Files.createDirectory(home.resolve(".aliyun")).resolve("config.json");
    String realHome = System.setProperty("user.home", home.toString());
    try {
      for (String id : List.of("before", "after")) {
        EMULATOR.accounts().addTemporary(id, "canary-secret", "canary-token");
        Files.writeString(
            file,
            """
            {"current": "work", "profiles": [{"name": "work", "mode": "StsToken",
             "access_key_id": "%s", "access_key_secret": "canary-secret",
             "sts_token": "canary-token"}]}"""
                .formatted(id));
        assertThat(Jobs.read(connect("credentials.provider", "profile"), "t")).isEmpty();
        EMULATOR.accounts().revoke(id);
      }
    } finally {
      System.setProperty("user.home", realHome);
    }
  }

  /** The provider is shared in the JVM, so this first has it replace an earlier test's key. */
  private static MaxCompute workingWith(Duration life) {
    Answer key = issue(life);
    answers = () -> key;
    MaxCompute service = connect("credentials.provider", "uri");
    Jobs.read(service, "t");
    FETCHES.set(0);
    return service;
  }

  private static Answer issue(Duration life) {
    int number = KEYS.incrementAndGet();
    EMULATOR.accounts().addTemporary("key" + number, "canary-secret", "canary-token" + number);
    return new Answer(
        200,
        """
        {"Code": "Success", "AccessKeyId": "key%d", "AccessKeySecret": "canary-secret",
         "SecurityToken": "canary-token%d", "Expiration": "%s"}"""
            .formatted(number, number, Instant.now().plus(life).truncatedTo(ChronoUnit.SECONDS)));
  }

  private void revoke() {
    EMULATOR.accounts().revoke("canary-token" + KEYS.get());
  }
}
