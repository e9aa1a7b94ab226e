package io.maxcompute.connector.common.write;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SharedSessionTest extends OnEmulator {
  private MaxCompute service;
  private WriteSpec spec;
  private BatchWrite write;
  private WriteHandle handle;

  private void begin(WriteMode mode, int tasks, String... options) {
    service = connect(options);
    spec = Jobs.spec(service, "t", mode);
    write = new BatchWrite(service, spec);
    handle = write.begin(tasks);
  }

  private TaskResult attempt(int task, int attempt, List<List<Object>> rows) {
    return Jobs.attempt(service, spec, handle, task, attempt, rows);
  }

  @ParameterizedTest
  @CsvSource({
    "arrow,lz4",
    "arrow,zlib",
    "arrow,snappy",
    "arrow,none",
    "record,lz4",
    "record,zlib",
    "record,snappy",
    "record,none"
  })
  void rowsBeyondTheMemoryBudgetComeBackInEveryFormat(String format, String compression) {
    Random random = new Random(1);
    List<List<Object>> rows =
        LongStream.range(0, 3000)
            .mapToObj(id -> row(id, new BigInteger(2000, random).toString(32)))
            .toList();
    MaxCompute small =
        connect(
            "tunnel.format",
            format,
            "tunnel.compression",
            compression,
            "sink.buffer-size",
            "512KB");
    Jobs.write(small, "t", WriteMode.APPEND, List.of(rows));
    assertThat(Jobs.read(small, "t")).isEqualTo(rows);
    assertThat(Jobs.SPOOL).isEmptyDirectory();
  }

  @Test
  void anOverwriteChangesNothingUntilItsCommitAndEmptiesWithoutRows() {
    EMULATOR.insert("t", Jobs.ids(1, 3));
    begin(WriteMode.OVERWRITE, 2);
    TaskResult first = attempt(0, 0, Jobs.ids(4, 6));
    assertThatThrownBy(() -> write.commit(handle, List.of(first, first)))
        .hasMessageContainingAll("2 tasks", "Nothing was published");
    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(1, 3));

    Jobs.write(service, "t", WriteMode.OVERWRITE, List.of());
    assertThat(EMULATOR.rows("t")).isEmpty();
  }

  @Test
  void aRetryReplacesItsBlockAndBlanksItWhenEmpty() {
    begin(WriteMode.APPEND, 2);
    attempt(0, 0, Jobs.ids(1, 5));
    attempt(1, 0, Jobs.ids(6, 9));
    write.commit(handle, List.of(attempt(0, 1, Jobs.ids(7, 8)), attempt(1, 1, List.of())));
    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(7, 8));
  }

  @Test
  void aZombieWithAsManyOtherRowsFailsTheJobBeforeTheCommit() {
    begin(WriteMode.APPEND, 1);
    TaskResult winner = attempt(0, 1, Jobs.ids(1, 4));
    attempt(0, 0, Jobs.ids(5, 8));
    assertThatThrownBy(() -> write.commit(handle, List.of(winner)))
        .hasMessageContainingAll("block 0", "Nothing was published");
    assertThat(EMULATOR.rows("t")).isEmpty();
  }

  @Test
  void aZombieThatLandsBeforeTheRetryLooksIsReplacedAgain() {
    begin(WriteMode.APPEND, 1);
    on(Operation.WRITE_BLOCK)
        .once()
        .inject(Fault.run(() -> attempt(0, 0, Jobs.ids(5, 8))).afterApplying());
    write.commit(handle, List.of(attempt(0, 1, Jobs.ids(1, 4))));
    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(1, 4));
  }

  @Test
  void aZombieDuringADirectCommitIsReportedAndDuringAStagedOnePublishesNothing() {
    begin(WriteMode.APPEND, 1, "sink.mode", "staged");
    TaskResult staged = attempt(0, 1, Jobs.ids(1, 4));
    on(Operation.COMMIT_UPLOAD).inject(Fault.run(() -> attempt(0, 0, Jobs.ids(5, 8))));
    assertThatThrownBy(() -> write.commit(handle, List.of(staged)))
        .hasMessageContaining("Nothing was published");
    assertThat(EMULATOR.rows("t")).isEmpty();

    begin(WriteMode.APPEND, 1);
    TaskResult direct = attempt(0, 1, Jobs.ids(1, 4));
    assertThatThrownBy(() -> write.commit(handle, List.of(direct)))
        .isInstanceOf(PublishedException.class);
  }

  static Stream<Fault> commitFaults() {
    return Stream.of(
        Fault.drop(),
        Fault.drop().afterApplying(),
        Fault.error(500, "InternalServerError").afterApplying(),
        Fault.error(500, "MetaTransactionFailed"),
        Fault.error(429, "FlowExceeded"),
        Fault.response(504, "").afterApplying());
  }

  @ParameterizedTest
  @MethodSource("commitFaults")
  void aCommitInDoubtIsSettledByTheSessionsStatus(Fault fault) {
    Rule rule = on(Operation.COMMIT_UPLOAD).once().inject(fault);
    Jobs.write(connect(), "t", WriteMode.APPEND, List.of(Jobs.ids(1, 3)));
    assertThat(rule.hits()).isOne();
    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(1, 3));
  }

  @Test
  void aDoubtThatCannotBeSettledIsCalledUnknownAndARefusalIsNot() {
    on(Operation.COMMIT_UPLOAD).once().inject(Fault.error(403, "NoPermission"));
    assertThatThrownBy(() -> Jobs.write(connect(), "t", WriteMode.APPEND, List.of(Jobs.ids(1, 3))))
        .hasMessageContainingAll("NoPermission", "Nothing was published");

    on(Operation.COMMIT_UPLOAD)
        .inject(Fault.run(() -> on(Operation.GET_UPLOAD).inject(Fault.drop())));
    assertThatThrownBy(
            () ->
                Jobs.write(
                    connect("retry.timeout", "100ms"),
                    "t",
                    WriteMode.APPEND,
                    List.of(Jobs.ids(1, 3))))
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContainingAll("outcome unknown", "3 rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "staged"})
  void runningTasksAndCommitAgainAfterASuccessAddsNothing(String mode) {
    begin(WriteMode.APPEND, 2, "sink.mode", mode);
    List<TaskResult> results =
        List.of(attempt(0, 0, Jobs.ids(1, 2)), attempt(1, 0, Jobs.ids(3, 4)));
    write.commit(handle, results);
    write.commit(handle, results);
    write.commit(handle, List.of(attempt(0, 1, Jobs.ids(1, 3)), attempt(1, 1, Jobs.ids(4, 4))));
    assertThat(EMULATOR.rows("t")).containsExactlyInAnyOrderElementsOf(Jobs.ids(1, 4));
  }

  @Test
  void moreTasksThanBlocksAreStagedOrRefusedBeforeUploading() {
    EMULATOR.limits().blocksPerSession(8);
    List<List<List<Object>>> tasks =
        IntStream.rangeClosed(1, 20).mapToObj(id -> Jobs.ids(id, id)).toList();
    assertThatThrownBy(
            () ->
                Jobs.write(
                    connect("tunnel.max-blocks", "8", "sink.mode", "direct"),
                    "t",
                    WriteMode.APPEND,
                    tasks))
        .hasMessageContaining("Use fewer tasks");
    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK)).isEmpty();
    assertThatThrownBy(() -> Jobs.write(connect(), "t", WriteMode.APPEND, tasks))
        .hasMessageContaining("tunnel.max-blocks");

    Jobs.write(connect("tunnel.max-blocks", "8"), "t", WriteMode.APPEND, tasks);
    assertThat(EMULATOR.rows("t")).containsExactlyInAnyOrderElementsOf(Jobs.ids(1, 20));
  }

  @Test
  void twoThousandTasksFinishWithinTheRateLimits() {
    EMULATOR.limits().throttlingMovesClock(true);
    MaxCompute paced = connect();
    Jobs.write(
        paced,
        "t",
        WriteMode.APPEND,
        IntStream.rangeClosed(1, 2000).mapToObj(id -> Jobs.ids(id, id)).toList());
    assertThat(EMULATOR.rows("t")).hasSize(2000).doesNotHaveDuplicates();
    assertThat(paced.stats().throttledMillis()).isPositive();
  }

  @Test
  void overlappingCommitsOfFourJobsAllSucceed() {
    EMULATOR.behaviour().rejectOverlappingCommits(true);
    Threads.callEach(
        List.of(1, 2, 3, 4),
        id -> {
          Jobs.write(
              connect("partition", "ds=new"), "p", WriteMode.APPEND, List.of(Jobs.ids(id, id)));
          return id;
        });
    assertThat(EMULATOR.rows("p", "ds=new")).containsExactlyInAnyOrderElementsOf(Jobs.ids(1, 4));
  }

  @Test
  void anOversizedValueFailsNamingItsColumnAndSize() {
    assertThatThrownBy(
            () ->
                Jobs.write(
                    connect(),
                    "t",
                    WriteMode.APPEND,
                    List.of(List.of(row(1L, "x".repeat(9 << 20))))))
        .hasMessageContainingAll("v", "9437184");
  }
}
