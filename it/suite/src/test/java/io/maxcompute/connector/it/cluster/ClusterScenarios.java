package io.maxcompute.connector.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.remote.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.OS;

/** What must hold on both engines. The tests share one cluster, and the last one ends it. */
@Tag("clusters")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ClusterScenarios<C extends Cluster> {
  /** Enough for each of two tasks to send a block of its own. */
  static final int ROWS = 80_000;

  C cluster;
  private final List<Write> writes = new ArrayList<>();

  abstract C startCluster() throws IOException;

  /**
   * Starts further jobs that should be running when the workers are killed, and returns their
   * checks.
   */
  List<DynamicTest> startMoreJobs() {
    return List.of();
  }

  @BeforeAll
  void start() throws IOException {
    cluster = startCluster();
  }

  @AfterEach
  void closeEmulators() {
    writes.forEach(Write::close);
    writes.clear();
  }

  @AfterAll
  void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  Write newWrite(int rows) {
    writes.add(new Write(cluster, rows));
    return writes.get(writes.size() - 1);
  }

  @Test
  @Order(1)
  void worksBesideTheJobsOwnProtobufAndLogsToTheHost() throws IOException {
    ClassPathCheck.run(cluster, script -> script);
  }

  @Test
  @Order(2)
  void cancellingLeavesNoThreadSocketSpoolFileOrTable() {
    Write write = newWrite(100_000).option("sink.buffer-size", "1MB").option("sink.mode", "staged");
    // The emulator sees a socket close only once it has read all that was sent.
    write.emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.stall().afterBody());
    write
        .overwrite()
        .awaitWhileRunning(
            "both tasks upload", () -> write.emulator.requests(Operation.WRITE_BLOCK).size() == 2);
    Write source = newWrite(100_000);
    source.emulator.faults().on(Operation.READ).inject(Fault.stall().afterRows(1));
    Script read = cluster.script(source.options, "SELECT sum(id) FROM src");
    CompletableFuture<Void> reading = Await.inBackground(() -> cluster.driver().query(read));
    Await.until(
        "the read", () -> reading.isDone() || !source.emulator.requests(Operation.READ).isEmpty());
    assertThat(reading).isNotDone();
    assertThat(Leftovers.threads(cluster)).isNotEmpty();
    assertThat(Leftovers.spoolFiles(cluster).isEmpty()).isNotEqualTo(OS.LINUX.isCurrentOs());

    write.cancel();
    cluster.driver().cancel(read.id());

    assertThat(write.failure()).isPresent();
    Await.until("the read to end", reading::isDone);
    Await.until(
        "sockets to close",
        () -> write.emulator.openConnections() + source.emulator.openConnections() == 0);
    Await.until("spool files to go", () -> Leftovers.spoolFiles(cluster).isEmpty());
    Await.until("the temporary table to go", () -> write.emulator.tables().size() == 2);
    Await.until("threads to end", () -> Leftovers.threads(cluster).isEmpty());
    write.assertUnchanged();
  }

  /**
   * Workers are slow to start, so one kill serves several jobs. Each is held at a different point.
   */
  @TestFactory
  @Order(3)
  List<DynamicTest> killedWorkers() throws IOException {
    Write midUpload =
        newWrite(ROWS)
            .holdFirst(Operation.WRITE_BLOCK, hold -> hold.afterRequestBytes(1000))
            .append();
    Write afterCommit = zombie("direct").append();
    Write beforeCheck = zombieAtCommit("direct");
    // The refusal makes the connector check the blocks again.
    beforeCheck
        .emulator
        .faults()
        .on(Operation.COMMIT_UPLOAD)
        .once()
        .inject(Fault.error(429, "FlowExceeded"));
    beforeCheck.append();
    Write staged = zombieAtCommit("staged").append();
    Write direct = zombieAtCommit("direct").append();
    List<DynamicTest> checks = new ArrayList<>(startMoreJobs());
    writes.forEach(write -> write.awaitHeld(1));

    cluster.killWorkers();

    checks.add(
        dynamicTest(
            "an upload cut in half is replaced", midUpload::assertSucceededWithEveryRowOnce));
    checks.add(
        dynamicTest(
            "a zombie that finishes after the commit adds nothing",
            () -> {
              afterCommit.assertSucceededWithEveryRowOnce();
              List<List<Object>> committed = afterCommit.emulator.rows("t");
              afterCommit.gate.releaseAndWait();
              assertThat(afterCommit.emulator.rows("t")).isEqualTo(committed);
            }));
    checks.add(
        dynamicTest(
            "a zombie before the last check publishes nothing",
            () -> assertOnceOrUnchanged(beforeCheck)));
    checks.add(
        dynamicTest(
            "a zombie during a staged commit publishes nothing",
            () -> assertOnceOrUnchanged(staged)));
    checks.add(
        dynamicTest(
            "a zombie during a direct commit fails the job, which says that rows are visible",
            () ->
                assertThat(direct.failure().orElse("a success")).contains("The rows are visible")));
    return checks;
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aCoordinatorKilledBeforeItsCommitPublishesNothing() {
    for (String mode : List.of("direct", "staged")) {
      Write write = newWrite(ROWS).option("sink.mode", mode);
      write
          .emulator
          .faults()
          .on(Operation.WRITE_BLOCK)
          .inject(Fault.hold(write.gate).afterApplying());
      write.overwrite();
    }
    writes.forEach(write -> write.awaitHeld(2));

    cluster.killCoordinator();
    writes.forEach(write -> write.gate.releaseAndWait());
    Await.until("the workers to give up", () -> Leftovers.threads(cluster).isEmpty());

    for (Write write : writes) {
      write.assertUnchanged();
      write.emulator.clock().advance(Duration.ofDays(4));
      assertThat(write.emulator.tables()).containsExactly("src", "t");
    }
  }

  /** The service has the whole of one block, and has not yet stored it. */
  private Write zombie(String mode) {
    return newWrite(ROWS)
        .option("sink.mode", mode)
        .holdFirst(Operation.WRITE_BLOCK, Fault::afterBody);
  }

  private Write zombieAtCommit(String mode) {
    Write write = zombie(mode);
    write
        .emulator
        .faults()
        .on(Operation.COMMIT_UPLOAD)
        .once()
        .inject(Fault.run(write.gate::releaseAndWait));
    return write;
  }

  private static void assertOnceOrUnchanged(Write write) {
    Optional<String> failure = write.failure();
    if (failure.isPresent()) {
      assertThat(failure.get()).contains("abandoned attempt");
      write.assertUnchanged();
    } else {
      write.assertEveryRowOnce();
    }
  }
}
