package io.maxcompute.connector.common.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ErrorsTest extends OnEmulator {
  @Test
  void aProxysPageIsReportedWithStatusAndEndpointAndNotRetried() {
    Rule rule =
        on(Operation.GET_TABLE)
            .inject(Fault.response(404, "<html><h1>Not Found</h1><hr>nginx</html>"));
    assertThatThrownBy(() -> connect().tables().find(TableId.parse("t", settings())))
        .hasMessageContainingAll(
            "describe table demo.t",
            "Not Found nginx",
            "HTTP 404",
            EMULATOR.endpoint(),
            "Check 'endpoint'");
    assertThat(rule.hits()).isOne();
  }

  @Test
  void aRefusalThatIsCutOffIsAskedForAgain() {
    on(Operation.GET_TABLE).once().inject(Fault.drop().afterResponseBytes(20));

    assertThat(connect().tables().find(TableId.parse("absent", settings()))).isEmpty();
    assertThat(EMULATOR.requests(Operation.GET_TABLE)).hasSize(2);
  }

  @Test
  void serverFaultsAreRetriedUntilTheDeadline() {
    Rule rule = on(Operation.CREATE_DOWNLOAD).inject(Fault.response(502, ""));
    assertThatThrownBy(() -> Jobs.read(connect("retry.timeout", "200ms"), "t"))
        .hasMessageContainingAll("demo.t", "reply is empty", "HTTP 502", "retry.timeout");
    assertThat(rule.hits()).isGreaterThan(1);
  }

  @Test
  void aRefusalDuringTheBodyKeepsItsCause() {
    Rule rule =
        on(Operation.WRITE_BLOCK)
            .inject(Fault.error(403, "NoPermission", "no Update").afterRequestBytes(100));
    List<List<Object>> wide = Collections.nCopies(24, List.of(1L, "x".repeat(1 << 20)));
    assertThatThrownBy(
            () ->
                Jobs.write(
                    connect("tunnel.compression", "none"), "t", WriteMode.APPEND, List.of(wide)))
        .hasMessageContainingAll(
            "write block 0",
            "demo.t",
            "NoPermission: no Update",
            "HTTP 403",
            "request id",
            "grant");
    assertThat(rule.hits()).isOne();
  }

  @Test
  void wrongKeyClockProjectAndTableEachSayWhatToCheck() {
    assertThatThrownBy(() -> Jobs.read(connect("access-key-secret", "wrong-secret"), "t"))
        .hasMessageContainingAll("request id", "Check 'access-key-id'")
        .message()
        .doesNotContain("wrong-secret");
    assertThat(EMULATOR.requests()).hasSize(1);
    assertThatThrownBy(() -> Jobs.read(connect(), "nowhere.t"))
        .hasMessageContainingAll("nowhere.t", "'project'");
    assertThatThrownBy(() -> Jobs.read(connect(), "u"))
        .hasMessageContainingAll("demo.u", "Check the name");
    EMULATOR.behaviour().clockSkew(Duration.ofMinutes(20));
    assertThatThrownBy(() -> Jobs.read(connect(), "t"))
        .hasMessageContainingAll("HTTP 400", "Set this machine's clock");
  }

  @Test
  void anAddressThatNeverAnsweredIsGivenUpSoon() throws IOException {
    int closedPort;
    try (ServerSocket ours = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closedPort = ours.getLocalPort();
    }
    assertThatThrownBy(
            () ->
                Jobs.read(connect("endpoint", "http://127.0.0.1:" + closedPort + "/mistyped"), "t"))
        .hasMessageContainingAll("no connection", "Check 'endpoint'", "after 5 tries");
  }

  @Test
  void lastingThrottlingEndsAtTheDeadlineNamingTheLimit() {
    on(Operation.WRITE_BLOCK).inject(Fault.error(429, "FlowExceeded"));
    MaxCompute service = connect("retry.timeout", "200ms");
    assertThatThrownBy(() -> Jobs.write(service, "t", WriteMode.APPEND, List.of(Jobs.ids(1, 2))))
        .hasMessageContainingAll(
            "FlowExceeded", "500 blocks per table in 5 minutes", "tunnel.quota");
    assertThat(service.stats().throttledMillis()).isPositive();
  }

  @Test
  void aServerThatStopsReadingTimesTheWriteOut() {
    Rule rule = on(Operation.WRITE_BLOCK).once().inject(Fault.stall().afterRequestBytes(100));
    List<List<Object>> wide = Collections.nCopies(24, List.of(1L, "x".repeat(1 << 20)));
    Jobs.write(
        connect("tunnel.compression", "none", "tunnel.timeout", "1s"),
        "t",
        WriteMode.APPEND,
        List.of(wide));
    assertThat(rule.hits()).isOne();
    assertThat(EMULATOR.count("t")).isEqualTo(24);
  }

  @Test
  void aConfiguredTunnelEndpointIsTheOnlyOneUsed() {
    try (Emulator advertised = Emulator.start()) {
      EMULATOR.behaviour().oldPrivateCloud().advertiseTunnel(advertised.tunnelEndpoint());
      MaxCompute service = connect("tunnel.endpoint", EMULATOR.tunnelEndpoint());
      Jobs.write(service, "t", WriteMode.APPEND, List.of(Jobs.ids(1, 3)));
      assertThat(Jobs.read(service, "t")).isEqualTo(Jobs.ids(1, 3));
      assertThat(advertised.requests()).isEmpty();
      assertThat(EMULATOR.requests(Operation.ROUTE)).isEmpty();
    }
  }

  @Test
  void sessionCallsSayThatColumnsMayHaveBeenAdded() {
    Jobs.write(connect(), "t", WriteMode.APPEND, List.of(Jobs.ids(1, 3)));
    Jobs.read(connect(), "t");
    for (Operation operation :
        List.of(Operation.CREATE_UPLOAD, Operation.COMMIT_UPLOAD, Operation.CREATE_DOWNLOAD)) {
      assertThat(EMULATOR.requests(operation))
          .isNotEmpty()
          .allMatch(Request::supportsSchemaEvolution);
    }
  }

  @Test
  void theQuotaGoesWithEveryTunnelCall() {
    MaxCompute service = connect("tunnel.quota", "night & day");
    Jobs.write(service, "t", WriteMode.APPEND, List.of(Jobs.ids(1, 3)));
    Jobs.read(service, "t");
    assertThat(EMULATOR.requests())
        .filteredOn(
            request -> !request.path().startsWith("/api") || request.operation() == Operation.ROUTE)
        .isNotEmpty()
        .allSatisfy(
            request -> assertThat(request.params()).containsEntry("quotaName", "night & day"));
  }
}
