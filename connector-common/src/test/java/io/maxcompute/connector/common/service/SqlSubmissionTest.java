package io.maxcompute.connector.common.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SqlSubmissionTest extends OnEmulator {
  private static final Duration LONG_LAG = Duration.ofHours(1);

  private final Statement insert = new Statement("add a row", "INSERT INTO t VALUES (1, 'a')");

  static Stream<Fault> passingFaults() {
    return Stream.of(
        Fault.drop(),
        Fault.drop().afterApplying(),
        Fault.error(500, "InternalServerError"),
        Fault.response(504, "<html>Gateway Time-out</html>").afterApplying(),
        Fault.emptyOk(),
        Fault.error(409, "Conflict"),
        Fault.busy(Duration.ZERO));
  }

  @ParameterizedTest
  @MethodSource("passingFaults")
  void aPassingFaultRunsTheStatementOnceAlthoughTheListingLags(Fault fault) {
    EMULATOR.behaviour().instanceListingDelay(LONG_LAG);
    on(Operation.SUBMIT_SQL).times(2).inject(fault);
    run("10s");
    assertThat(EMULATOR.count("t")).isOne();
  }

  @Test
  void aBusyServiceIsLeftAloneForAsLongAsItAsks() {
    on(Operation.SUBMIT_SQL).once().inject(Fault.busy(Duration.ofSeconds(1)));
    long start = System.nanoTime();
    run("10s");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(1));
    assertThat(EMULATOR.count("t")).isOne();
  }

  @Test
  void aServiceThatStaysBusyIsAPlainFailure() {
    Rule rule = on(Operation.SUBMIT_SQL).inject(Fault.busy(Duration.ofMinutes(1)));
    assertThatThrownBy(() -> run("10s"))
        .isNotInstanceOf(OutcomeUnknownException.class)
        .hasMessageContainingAll("too busy", "60000 ms");
    assertThat(rule.hits()).isOne();
  }

  @Test
  void aSubmissionThatArrivesAfterItsRepeatStartsNothing() {
    try (Gate gate = new Gate()) {
      on(Operation.SUBMIT_SQL).once().inject(Fault.hold(gate));
      connect("tunnel.timeout", "1s", "retry.timeout", "5s").sql().run(insert);
      gate.releaseAndWait();
    }
    assertThat(EMULATOR.count("t")).isOne();
  }

  @Test
  void aUserWhoMayNotListJobsSurvivesALostReply() {
    on(Operation.LIST_INSTANCES).inject(Fault.error(403, "NoPermission"));
    on(Operation.SUBMIT_SQL).once().inject(Fault.drop().afterApplying());
    run("10s");
    assertThat(EMULATOR.count("t")).isOne();
  }

  @Test
  void aJobThatIsListedIsNotSubmittedAgain() {
    EMULATOR.behaviour().guidMemory(Duration.ZERO);
    on(Operation.SUBMIT_SQL).once().inject(Fault.drop().afterApplying());
    run("10s");
    assertThat(EMULATOR.requests(Operation.SUBMIT_SQL)).hasSize(1);
  }

  @Test
  void aServerThatRanItTwiceIsFoundOut() {
    EMULATOR.behaviour().guidMemory(Duration.ZERO).instanceListingDelay(Duration.ofSeconds(10));
    on(Operation.SUBMIT_SQL).once().inject(Fault.drop().afterApplying());
    on(Operation.GET_INSTANCE)
        .once()
        .inject(Fault.run(() -> EMULATOR.clock().advance(Duration.ofSeconds(11))));
    assertThatThrownBy(() -> run("10s"))
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContaining("started it twice");
  }

  @Test
  void aRefusalDoesNotSettleAnEarlierLostReply() {
    EMULATOR.behaviour().instanceListingDelay(LONG_LAG);
    on(Operation.SUBMIT_SQL).once().inject(Fault.drop().afterApplying());
    on(Operation.SUBMIT_SQL).skip(1).inject(Fault.error(403, "NoPermission"));
    assertThatThrownBy(() -> run("300ms"))
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContaining(insert.jobName());
  }

  private void run(String patience) {
    connect("retry.timeout", patience).sql().run(insert);
  }
}
