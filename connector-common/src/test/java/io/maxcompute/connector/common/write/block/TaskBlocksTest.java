package io.maxcompute.connector.common.write.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.MemoryBudget;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A large output takes several blocks. Here a block counts as large after one batch. */
class TaskBlocksTest extends OnEmulator {
  private static final TaskBlocks.Pace AT_THE_END =
      new TaskBlocks.Pace(1000, Long.MAX_VALUE, Duration.ofMinutes(1));
  private static final TaskBlocks.Pace EARLY = new TaskBlocks.Pace(1000, 0, Duration.ofMinutes(1));
  private static final List<List<Object>> MANY = Jobs.ids(1, 200_000);

  private MaxCompute service;
  private WriteSpec spec;
  private BatchWrite write;
  private WriteHandle handle;

  private void begin(int tasks, String... options) {
    service = connect(options);
    spec = Jobs.spec(service, "t", WriteMode.APPEND);
    write = new BatchWrite(service, spec);
    handle = write.begin(tasks, 0);
  }

  private TaskWriter fill(int task, int attempt, TaskBlocks.Pace pace, List<List<Object>> rows) {
    TaskWriter writer = new BlockTaskWriter(service, spec, handle, task, attempt, Jobs.SPOOL, pace);
    Jobs.put(writer, spec, rows);
    return writer;
  }

  private TaskResult attempt(int task, int attempt, TaskBlocks.Pace pace, List<List<Object>> rows) {
    try (TaskWriter writer = fill(task, attempt, pace, rows)) {
      return writer.finish();
    }
  }

  private static void assertStored(List<List<Object>> rows) {
    assertThat(
            EMULATOR.rows("t").stream()
                .sorted(Comparator.comparing(row -> (Long) row.get(0)))
                .toList())
        .isEqualTo(rows);
  }

  private static void awaitEarlyRequest() throws InterruptedException {
    eventually("a block is under way", () -> !EMULATOR.requests(Operation.WRITE_BLOCK).isEmpty());
  }

  @ParameterizedTest
  @CsvSource({"1,4", "125,4", "126,3", "250,2", "251,1", "5000,1"})
  void aTaskGetsSeveralBlocksWhileTheJobFitsOneWindow(int tasks, int blocks) {
    assertThat(BlockLayout.of(settings(), tasks, 0).blocksPerTask()).isEqualTo(blocks);
  }

  @Test
  void sendsItsOwnRangeAtOnce() {
    begin(2, "sink.buffer-size", "512KB");
    TaskResult large;
    try (Gate gate = new Gate()) {
      on(Operation.WRITE_BLOCK).inject(Fault.hold(gate));
      Future<TaskResult> sending = Threads.start("test", () -> attempt(1, 0, AT_THE_END, MANY));
      gate.awaitArrivals(4);
      gate.release();
      large = Threads.await(sending, "test");
    }
    write.commit(handle, List.of(attempt(0, 0, AT_THE_END, List.of()), large));

    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK))
        .extracting(Request::blockId)
        .containsExactlyInAnyOrder(4L, 5L, 6L, 7L);
    assertStored(MANY);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 12_000})
  void aRetryWithFewerRowsBlanksTheRestOfTheRange(int rows) {
    begin(1);
    attempt(0, 0, AT_THE_END, MANY);

    write.commit(handle, List.of(attempt(0, 1, AT_THE_END, Jobs.ids(1, rows))));

    assertStored(Jobs.ids(1, rows));
  }

  @Test
  void aZombieThatFillsTheRestOfTheRangeStopsTheCommit() {
    begin(1);
    TaskResult winner = attempt(0, 1, AT_THE_END, Jobs.ids(1, 3));
    on(Operation.WRITE_BLOCK).block(0).inject(Fault.emptyOk());
    attempt(0, 0, AT_THE_END, MANY);

    assertThatThrownBy(() -> write.commit(handle, List.of(winner)))
        .hasMessageContainingAll("should be empty", "Nothing was published");
  }

  @ParameterizedTest
  @CsvSource({"arrow,lz4", "record,zlib"})
  void sendsWhileRowsStillComeAndEachBlockOnce(String format, String compression) throws Exception {
    begin(
        1, "tunnel.format", format, "tunnel.compression", compression, "sink.buffer-size", "512KB");
    try (TaskWriter writer = fill(0, 0, EARLY, MANY.subList(0, 60_000))) {
      awaitEarlyRequest();
      Jobs.put(writer, spec, MANY.subList(60_000, MANY.size()));
      assertThat(service.uploads().status(handle.sessionOf(0), true).blocks()).isEmpty();
      write.commit(handle, List.of(writer.finish()));
    }

    assertStored(MANY);
    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK))
        .extracting(Request::blockId)
        .doesNotHaveDuplicates();
  }

  @Test
  void anAttemptThatMayNotCommitLeavesNothingOfWhatItSentEarly() throws Exception {
    begin(1);
    TaskResult speculative;
    try (TaskWriter slow = fill(0, 0, EARLY, MANY)) {
      awaitEarlyRequest();
      speculative = attempt(0, 1, EARLY, Jobs.ids(1, 3));
      Jobs.put(slow, spec, MANY);
    }
    eventually("the requests end", () -> EMULATOR.activeRequests() == 0);

    write.commit(handle, List.of(speculative));

    assertStored(Jobs.ids(1, 3));
  }

  @Test
  void aStalledTaskGivesItsSlotsBackAndSendsAtItsEnd() throws Exception {
    begin(1);
    try (TaskWriter writer =
        fill(0, 0, new TaskBlocks.Pace(1000, 0, Duration.ofMillis(100)), MANY)) {
      awaitEarlyRequest();
      eventually("the requests end", () -> EMULATOR.activeRequests() == 0);
      write.commit(handle, List.of(writer.finish()));
    }

    assertStored(MANY);
  }

  static Stream<Fault> faults() {
    return Stream.of(
        Fault.drop().afterRequestBytes(10_000),
        Fault.drop().afterApplying(),
        Fault.error(429, "SlotExceeded"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void anEarlyUploadThatFailsIsSentAgain(Fault fault) {
    begin(1);
    Rule rule = on(Operation.WRITE_BLOCK).once().inject(fault);

    write.commit(handle, List.of(attempt(0, 0, EARLY, MANY)));

    assertThat(rule.hits()).isOne();
    assertStored(MANY);
  }

  @Test
  void spoolsGoToDiskOnceTheBudgetOfTheJvmIsUsed(@TempDir Path folder) throws IOException {
    MemoryBudget budget = new MemoryBudget(512 << 10);
    byte[] bytes = new byte[400 << 10];
    new Random(1).nextBytes(bytes);
    try (Spool first = new Spool(folder.resolve("first"), 16 << 20, budget);
        Spool second = new Spool(folder.resolve("second"), 16 << 20, budget)) {
      first.newBody().write(bytes);
      Spool.Body body = second.newBody();
      body.write(bytes);
      body.write(bytes);
      body.close();

      assertThat(folder.resolve("first")).doesNotExist();
      assertThat(folder.resolve("second")).exists();
      assertThat(body.open().readAllBytes())
          .hasSize(2 * bytes.length)
          .startsWith(bytes)
          .endsWith(bytes);
    }
    assertThat(budget.tryReserve(512 << 10)).isTrue();
  }
}
