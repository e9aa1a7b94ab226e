package io.maxcompute.connector.common.write.upsert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The writers of a batch job share sessions, and each may run again by itself. */
class UpsertSharesTest extends UpsertFixture {
  private static final long PIECE_BYTES = 2000;

  private final UpsertLedger.Access ledger = new LocalLedger();

  /** Sets each of the keys to "v0", then "v1" and so on. */
  private List<UpsertShare> run(int index, long firstKey, int keys, int changes) {
    try (UpsertWriter writer =
        new UpsertWriter(service, spec("t"), spool, PIECE_BYTES, KeepAlive.INTERVAL)) {
      for (int i = 0; i < keys * changes; i++) {
        begin(writer, "", firstKey + i % keys, "v" + i / keys, 0).endRow();
      }
      return writer.flushShares(new SessionSharing(ledger, "sink", index, 2, 0, 0));
    }
  }

  private void commitShares(List<UpsertShare> first, List<UpsertShare> second) {
    commit(
        spec("t"),
        UpsertShares.ofBatch(
            service, Stream.concat(first.stream(), second.stream()).toList(), ledger));
  }

  @Test
  void aRequestThatLandsLastUndoesNothing() {
    emulator.limits().noRateLimits();
    set(Options.TIMEOUT, "500ms");
    Gate stray = new Gate();
    emulator.faults().on(Operation.WRITE_UPSERT).once().inject(Fault.hold(stray).afterBody());
    List<UpsertShare> first = run(0, 0, 400, 3);
    List<UpsertShare> second = run(1, 400, 1, 3);
    stray.releaseAndWait();
    commitShares(first, second);

    assertThat(emulator.requests(Operation.WRITE_UPSERT)).hasSizeGreaterThan(8);
    assertThat(emulator.rows("t")).hasSize(401).allMatch(row -> "v2".equals(row.get(1)));
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(1);
  }

  @Test
  void aKeyWithMoreChangesThanFitARequestSendsItsLast() {
    commitShares(run(0, 0, 1, 1000), List.of());

    assertThat(emulator.rows("t")).containsExactly(List.of(0L, "v999", 0));
    assertThat(emulator.requests(Operation.WRITE_UPSERT))
        .extracting(request -> request.params().get("record_count"))
        .containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aRetryWithFewerRowsSpoilsTheSession(int keys) {
    run(0, 0, 3, 1);
    List<UpsertShare> finished = run(1, 10, 1, 1);
    List<UpsertShare> retry = run(0, 0, keys, 1);

    assertThatThrownBy(() -> commitShares(retry, finished)).hasMessageContaining("got other rows");
    assertThat(emulator.rows("t")).isEmpty();
  }

  @Test
  void aWriterThatRunsAgainAfterTheCommitOpensAnotherSession() {
    List<UpsertShare> finished = run(1, 10, 1, 1);
    commitShares(run(0, 0, 1, 1), finished);
    commitShares(run(0, 0, 1, 1), finished);

    assertThat(emulator.count("t")).isEqualTo(2);
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(2);
  }

  @Test
  @Timeout(30)
  void aWriterOpensTheSessionItselfIfTheOneThatWasToHasFailed() {
    emulator.faults().on(Operation.CREATE_UPSERT).once().inject(Fault.error(403, "NoPermission"));
    assertThatThrownBy(() -> run(0, 0, 1, 1)).hasMessageContaining("NoPermission");
    try (UpsertWriter writer = writer(spec("t"))) {
      begin(writer, "", 10L, "v", 0).endRow();
      List<UpsertShare> impatient =
          writer.flushShares(
              new SessionSharing(
                  ledger, new UpsertLedger.Round("sink", 0, 0), 1, 2, Duration.ofMillis(50)));
      commitShares(run(0, 0, 1, 1), impatient);
    }

    assertThat(emulator.count("t")).isEqualTo(2);
    assertThat(emulator.requests(Operation.COMMIT_UPSERT)).hasSize(1);
  }
}
