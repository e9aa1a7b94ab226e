package io.maxcompute.connector.common.service;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import org.junit.jupiter.api.Test;

class UserStatementTest extends OnEmulator {
  private static final String INSERT = "INSERT INTO t VALUES (1, 'a;b'); -- done";

  @Test
  void runsOnceAlthoughItsReplyIsLost() {
    on(Operation.SUBMIT_SQL).once().inject(Fault.drop().afterApplying());

    connect().sql().execute(INSERT);

    assertThat(EMULATOR.requests(Operation.SUBMIT_SQL)).isNotEmpty();
    assertThat(EMULATOR.rows("t")).containsExactly(row(1L, "a;b"));
  }

  @Test
  void aCancellationStopsIt() {
    try (Gate running = new Gate()) {
      on(Operation.SUBMIT_SQL).inject(Fault.hold(running).whileSqlRuns());
      MaxCompute service =
          connect().until(() -> EMULATOR.requests(Operation.GET_INSTANCE).size() > 1);

      assertThatThrownBy(() -> service.sql().execute(INSERT))
          .hasMessageContaining("stopped before it began");
      assertThat(EMULATOR.requests(Operation.STOP_INSTANCE)).hasSize(1);
    }
  }

  @Test
  void takesExactlyOneStatement() {
    assertThatThrownBy(() -> connect().sql().execute("SET a=b; DROP TABLE t"))
        .hasMessageContaining("'sql.<name>'");
    assertThatThrownBy(() -> connect().sql().execute(" ; ")).hasMessageContaining("empty");
    assertThat(EMULATOR.sqlRuns()).isEmpty();
  }
}
