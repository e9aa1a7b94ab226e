package io.maxcompute.connector.common.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.http.CapturedLog;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.service.SqlRun;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlJobsTest extends OnEmulator {
  private final Gate gate = new Gate();
  private final AtomicBoolean cancelled = new AtomicBoolean();
  private final Statement insert = new Statement("add a row", "INSERT INTO t VALUES (1, 'a')");

  @AfterEach
  void openGate() {
    gate.release();
  }

  @Test
  void aJobThatIsCancelledInTheQueueIsStoppedAndHasWrittenNothing() {
    holdAndCancel(Fault.hold(gate).whileSqlRuns());
    SqlFailedException failure = catchThrowableOfType(SqlFailedException.class, this::runInsert);
    assertThat(failure).hasMessageContaining("stopped before it began");
    assertThat(failure.mayHaveWritten()).isFalse();
    gate.releaseAndWait();
    assertThat(EMULATOR.rows("t")).isEmpty();
  }

  @Test
  void aJobThatSucceedsBeforeTheStopArrivesIsASuccess() {
    holdAndCancel(Fault.hold(gate).whileSqlRuns());
    on(Operation.STOP_INSTANCE).inject(Fault.run(gate::releaseAndWait));
    runInsert();
    assertThat(EMULATOR.count("t")).isOne();
  }

  @Test
  void anInterruptThatComesTooLateIsKeptForTheCaller() {
    Thread caller = Thread.currentThread();
    on(Operation.GET_INSTANCE).once().inject(Fault.run(caller::interrupt));
    try {
      runInsert();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(EMULATOR.count("t")).isOne();
  }

  @Test
  void aJobThatIsStoppedWhileItRunsMayHaveMadeItsChange() {
    holdAndCancel(Fault.hold(gate).afterSqlRan());
    assertThatThrownBy(this::runInsert)
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContainingAll("stopped while it ran", "It runs no more");
    assertThat(EMULATOR.count("t")).isOne();
  }

  @Test
  void aJobThatCannotBeStoppedIsUnknown() {
    holdAndCancel(Fault.hold(gate).whileSqlRuns());
    on(Operation.STOP_INSTANCE).inject(Fault.error(403, "NoPermission"));
    assertThatThrownBy(this::runInsert)
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContainingAll("it was running as instance", insert.jobName());
  }

  @Test
  void aJobThatIsCancelledBeforeItsSubmissionIsAnsweredIsFoundAndStopped() {
    on(Operation.SUBMIT_SQL).inject(Fault.hold(gate).whileSqlRuns());
    on(Operation.SUBMIT_SQL).inject(Fault.run(() -> cancelled.set(true)).afterApplying());
    on(Operation.SUBMIT_SQL).inject(Fault.stall().afterApplying());
    EMULATOR.behaviour().instanceListingDelay(Duration.ofSeconds(10));
    on(Operation.LIST_INSTANCES)
        .nth(2)
        .inject(Fault.run(() -> EMULATOR.clock().advance(Duration.ofSeconds(11))));
    assertThatThrownBy(this::runInsert).hasMessageContaining("stopped before it began");
    gate.releaseAndWait();
    assertThat(EMULATOR.rows("t")).isEmpty();
  }

  @Test
  void aCancelledQueryIsStopped() {
    holdAndCancel(Fault.hold(gate).whileSqlRuns());
    assertThatThrownBy(() -> cancellable().sql().query("SELECT * FROM t"))
        .isNotInstanceOf(OutcomeUnknownException.class)
        .hasMessageContaining("cancelled");
    assertThat(EMULATOR.sqlRuns()).map(SqlRun::status).containsExactly("Cancelled");
  }

  @Test
  void aLongWaitShowsInTheLog() {
    on(Operation.SUBMIT_SQL).inject(Fault.hold(gate).whileSqlRuns());
    on(Operation.GET_INSTANCE).nth(3).inject(Fault.run(gate::releaseAndWait));
    try (CapturedLog log = new CapturedLog()) {
      Instance instance = new SqlJobs(connect(), Duration.ZERO).run(insert);
      assertThat(log.text()).containsPattern("Still waiting .* add a row.*" + instance.id());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          false | ODPS-0130013:Authorization exception - You have NO privilege
          false | ODPS-0420095: Access Denied - Authorization Failed
          false | ODPS-0130161:[1,1] Parse exception - invalid token
          false | ODPS-0130071:[1,8] Semantic analysis exception - no such column
          true  | ODPS-0110061: Failed to run ddltask - Authorization Failed
          true  | ODPS-0121095:Invalid argument - cannot cast 'ODPS-0130071'
          true  | ODPS-0010000:System internal error
          true  | something new
          """)
  void aFailureTellsWhetherTheJobCanHaveWritten(boolean expected, String error) {
    on(Operation.SUBMIT_SQL).inject(Fault.failSql(error));
    SqlFailedException failure = catchThrowableOfType(SqlFailedException.class, this::runInsert);
    assertThat(failure).hasMessageContaining(error);
    assertThat(failure.mayHaveWritten()).isEqualTo(expected);
  }

  private void holdAndCancel(Fault hold) {
    on(Operation.SUBMIT_SQL).inject(hold);
    on(Operation.GET_INSTANCE)
        .once()
        .inject(
            Fault.run(
                () -> {
                  gate.awaitArrival();
                  cancelled.set(true);
                }));
  }

  private MaxCompute cancellable() {
    return MaxCompute.connect(settings(), cancelled::get);
  }

  private void runInsert() {
    cancellable().sql().run(insert);
  }
}
