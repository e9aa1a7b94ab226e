package io.maxcompute.connector.common.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Small outputs travel in their tasks' results, and the commit sends them. */
class PackedWriteTest extends OnEmulator {
  private static final long ROOMY = 256 << 20;

  private MaxCompute service;
  private WriteSpec spec;
  private BatchWrite write;
  private WriteHandle handle;

  private void begin(String table, WriteMode mode, int tasks, long resultBytes, String... options) {
    service = connect(options);
    spec = Jobs.spec(service, table, mode);
    write = new BatchWrite(service, spec);
    handle = write.begin(tasks, resultBytes);
  }

  private TaskResult attempt(int task, int attempt, List<? extends List<?>> rows) {
    return TaskResult.fromBytes(Jobs.attempt(service, spec, handle, task, attempt, rows).toBytes());
  }

  private List<TaskResult> oneRowEach() {
    return IntStream.range(0, handle.tasks())
        .mapToObj(task -> attempt(task, 0, Jobs.ids(task, task)))
        .toList();
  }

  @Test
  void fiveThousandTasksTakeOneBlock() {
    begin("t", WriteMode.APPEND, 5000, ROOMY);

    write.commit(handle, oneRowEach());

    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(0, 4999));
    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"arrow,zlib", "arrow,snappy", "record,lz4", "record,none"})
  void packsInEveryFormat(String format, String compression) {
    EMULATOR.insert("t", Jobs.ids(8, 9));
    begin(
        "t",
        WriteMode.OVERWRITE,
        3,
        ROOMY,
        "tunnel.format",
        format,
        "tunnel.compression",
        compression);

    write.commit(handle, oneRowEach());

    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(0, 2));
  }

  @Test
  void resultsNeverHoldMoreThanTheEngineCanTake() {
    begin("t", WriteMode.APPEND, 4, 4000);

    List<TaskResult> results =
        List.of(
            attempt(0, 0, Jobs.ids(1, 2)),
            attempt(1, 0, Jobs.ids(3, 900)),
            attempt(2, 0, List.of()),
            attempt(3, 0, Jobs.ids(901, 902)));
    assertThat(results).extracting(result -> result.inline().size()).containsExactly(1, 0, 0, 1);
    write.commit(handle, results);

    assertThat(EMULATOR.rows("t")).containsExactlyInAnyOrderElementsOf(Jobs.ids(1, 902));
    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK)).hasSize(2);
  }

  @Test
  void aSmallRetryLeavesNothingOfALargeAttempt() {
    begin("t", WriteMode.APPEND, 2, 2000);
    attempt(1, 0, Jobs.ids(100, 900));

    write.commit(handle, List.of(attempt(0, 1, Jobs.ids(1, 2)), attempt(1, 1, Jobs.ids(3, 4))));

    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(1, 4));
    // The large attempt, its blanking and the pack. The other retry had nothing to blank.
    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK)).hasSize(3);
  }

  @Test
  void aZombieThatReplacesThePackWithAsManyRowsIsNoticed() {
    begin("t", WriteMode.APPEND, 1, ROOMY);
    TaskResult winner = attempt(0, 1, Jobs.ids(1, 4));
    WriteHandle unpacked =
        new WriteHandle(
            handle.route(),
            handle.sessions(),
            1,
            BlockLayout.oneBlockEach(10),
            handle.maxFieldSize(),
            false,
            0);
    on(Operation.COMMIT_UPLOAD)
        .once()
        .inject(Fault.run(() -> Jobs.attempt(service, spec, unpacked, 0, 0, Jobs.ids(5, 8))));

    assertThatThrownBy(() -> write.commit(handle, List.of(winner)))
        .isInstanceOf(PublishedException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "staged"})
  void committingAgainAddsNothingWhetherOrNotTheFirstCommitGotThrough(String mode) {
    begin("t", WriteMode.APPEND, 3, ROOMY, "sink.mode", mode);
    List<TaskResult> results = oneRowEach();
    on(Operation.WRITE_BLOCK).once().inject(Fault.error(403, "NoPermission").afterApplying());
    assertThatThrownBy(() -> write.commit(handle, results))
        .hasMessageContaining("Nothing was published");
    assertThat(EMULATOR.rows("t")).isEmpty();

    write.commitAgain(handle, results);
    write.commitAgain(handle, results);
    write.commitAgain(
        handle, List.of(results.get(0), results.get(1), attempt(2, 1, Jobs.ids(7, 7))));

    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(0, 2));
  }

  @Test
  void packsTheRowsOfSeveralPartitionsAndSessionsIntoATableThatGainedAColumn() {
    EMULATOR.limits().blocksPerSession(2);
    begin("p", WriteMode.OVERWRITE_DYNAMIC, 5, ROOMY, "tunnel.max-blocks", "2");
    List<TaskResult> results =
        IntStream.range(0, 5)
            .mapToObj(
                task ->
                    attempt(
                        task,
                        0,
                        task < 3 ? List.of() : List.of(List.of((long) task, "v", "d" + task))))
            .toList();
    EMULATOR.sql("ALTER TABLE p ADD COLUMNS (w STRING)");

    write.commit(handle, results);

    assertThat(EMULATOR.rows("p"))
        .containsExactly(Emulator.row(3L, "v", null, "d3"), Emulator.row(4L, "v", null, "d4"));
    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK)).hasSize(1);
  }
}
