package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.CredentialsProvider;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.File;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteFaultTest extends SparkFixture {
  private static final AtomicLong FIRST_ATTEMPT = new AtomicLong();

  @ParameterizedTest
  @CsvSource({"overwrite,auto", "append,auto", "overwrite,staged"})
  void aFailedJobPublishesNothing(String mode, String route) {
    insert("t", "", 1, 3);
    Dataset<Row> failing =
        range(4, 9, 2).selectExpr("id", "if(id = 9, raise_error('bad row'), v) AS v");

    assertFailure(() -> append(failing).mode(mode).option("sink.mode", route).save("t"))
        .contains("bad row");
    assertThat(storedIds("t")).isEqualTo(sequence(1, 3));
    assertThat(emulator.tables()).containsExactly("p", "t");
  }

  @Test
  void aBlockThatIsAlwaysRefusedFailsTheJob() {
    Rule refusal =
        emulator
            .faults()
            .on(Operation.WRITE_BLOCK)
            .block(8)
            .inject(Fault.error(500, "InternalServerError"));

    assertFailure(() -> append(bulky(range(1, 3, 3))).option("retry.timeout", "100ms").save("t"))
        .contains("InternalServerError", "demo.t");
    assertThat(stored("t")).isEmpty();

    refusal.remove();
    append(range(1, 6, 3)).save("t");
    assertThat(storedIds("t")).isEqualTo(sequence(1, 6));
  }

  @Test
  void aLostCommitReplyIsSettledByTheSessionsStatus() {
    Rule lost =
        emulator.faults().on(Operation.COMMIT_UPLOAD).once().inject(Fault.drop().afterApplying());
    append(range(1, 3, 2)).save("t");

    assertThat(lost.hits()).isOne();
    assertThat(storedIds("t")).isEqualTo(sequence(1, 3));
  }

  @Test
  void aLostInsertReplyIsSettledByTheJobsName() {
    Rule lost =
        emulator
            .faults()
            .on(Operation.SUBMIT_SQL)
            .sql("INSERT")
            .once()
            .inject(Fault.drop().afterApplying());
    append(values("id, v, ds", "(1, 'x', 'a'), (2, 'y', 'b')")).save("p");

    assertThat(lost.hits()).isOne();
    assertThat(storedIds("p")).containsExactly(1L, 2L);
  }

  @Test
  void aRetryWithoutRowsBlanksTheBlockOfTheFirstAttempt() {
    Rule lost =
        emulator
            .faults()
            .on(Operation.WRITE_BLOCK)
            .block(0)
            .once()
            .inject(Fault.drop().afterApplying());
    Dataset<Row> firstTryOnly =
        bulky(range(1, 4, 2))
            .filter(
                (FilterFunction<Row>)
                    values -> values.getLong(0) > 2 || TaskContext.get().attemptNumber() == 0);

    append(firstTryOnly).option("retry.timeout", "0s").save("t");

    assertThat(lost.hits()).isOne();

    assertThat(storedIds("t")).containsExactly(3L, 4L);
  }

  @Test
  void aZombieThatLandsBeforeTheCommitFailsTheJobWithTheTableUnchanged() {
    Gate zombie = new Gate();
    // The second attempt lists the blocks before and after its upload, and then the driver does.
    emulator
        .faults()
        .on(Operation.GET_UPLOAD)
        .when(request -> "true".equals(request.params().get("getblockid")))
        .nth(3)
        .inject(Fault.run(zombie::releaseAndWait));

    assertFailure(() -> writePastAZombie(zombie))
        .contains("finished late", "Nothing was published");
    assertThat(stored("t")).isEmpty();
  }

  @Test
  void aZombieThatLandsAfterTheCommitChangesNothing() {
    Gate zombie = new Gate();
    writePastAZombie(zombie);
    zombie.releaseAndWait();

    assertThat(emulator.rows("t"))
        .extracting(values -> values.get(0))
        .containsExactly(4L, 3L, 2L, 1L);
  }

  /**
   * The first attempt is killed while the service holds its block; the second sends another order.
   */
  private void writePastAZombie(Gate zombie) {
    emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.hold(zombie).afterBody());
    Dataset<Row> rows =
        spark
            .range(1, 5, 1, 1)
            .map(
                (MapFunction<Long, Long>)
                    id -> {
                      if (TaskContext.get().attemptNumber() > 0) {
                        return 5 - id;
                      }
                      FIRST_ATTEMPT.set(TaskContext.get().taskAttemptId());
                      return id;
                    },
                Encoders.LONG())
            .selectExpr("value AS id", "'x' AS v");
    CompletableFuture<Void> job = inBackground(() -> append(bulky(rows)).save("t"));
    zombie.awaitArrival();
    spark.sparkContext().killTaskAttempt(FIRST_ATTEMPT.get(), false, "it is slow");
    job.join();
  }

  @Test
  void moreTasksThanASessionHasBlocksAreStaged() {
    emulator.limits().blocksPerSession(8);

    assertFailure(
            () ->
                append(range(1, 20, 20))
                    .option("tunnel.max-blocks", 8)
                    .option("sink.mode", "direct")
                    .save("t"))
        .contains("20 tasks", "8 blocks");
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).isEmpty();

    append(range(1, 20, 20)).option("tunnel.max-blocks", 8).save("t");
    assertThat(storedIds("t")).isEqualTo(sequence(1, 20));
  }

  @Test
  void parallelJobsShareAMissingPartition() {
    emulator.behaviour().rejectOverlappingCommits(true);
    List<CompletableFuture<Void>> jobs =
        sequence(1, 4).stream()
            .map(
                id ->
                    inBackground(
                        () -> append(range(id, id, 1)).option("partition", "ds=a").save("p")))
            .toList();
    jobs.forEach(CompletableFuture::join);

    assertThat(storedIds("p")).isEqualTo(sequence(1, 4));
  }

  @Test
  void backsOffWhenThrottledAndGivesUpAtTheDeadline() {
    emulator.limits().concurrentTransfers(2);
    emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .inject(Fault.delay(Duration.ofMillis(100)).afterBody());
    append(bulky(range(1, 8, 8))).save("t");
    assertThat(storedIds("t")).isEqualTo(sequence(1, 8));

    emulator.limits().concurrentTransfers(0);
    assertFailure(() -> append(range(9, 9, 1)).option("retry.timeout", "100ms").save("t"))
        .contains("SlotExceeded", "tunnel.quota", "retry.timeout");
    assertThat(storedIds("t")).isEqualTo(sequence(1, 8));
  }

  @Test
  void cancellingLeavesNoRowsSocketSpoolOrTemporaryTable() throws Exception {
    Rule stall =
        emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.stall().afterRequestBytes(100));
    Dataset<Row> rows = range(1, 200_000, 1).selectExpr("id", "md5(v) AS v", "'a' AS ds");
    CompletableFuture<Void> job =
        inBackground(() -> append(rows).option("sink.buffer-size", "1MB").save("p"));
    await("the upload stalls", () -> stall.hits() > 0);

    cancelJobs();

    assertFailure(job::join).contains("cancelled");
    await(
        "the task ends",
        () ->
            Arrays.stream(spark.sparkContext().statusTracker().getExecutorInfos())
                .allMatch(executor -> executor.numRunningTasks() == 0));
    emulator.faults().clear();
    await("the socket closes", () -> emulator.openConnections() == 0);
    assertThat(
            SparkEnv.get().blockManager().diskBlockManager().localDirs()[0].listFiles(File::isFile))
        .isEmpty();
    assertThat(emulator.tables()).containsExactly("p", "t");
    assertThat(stored("p")).isEmpty();
  }

  @Test
  void tasksAndTheDriverPickUpRefreshedCredentials() {
    emulator
        .accounts()
        .addTemporary("temporary", "secret", "A")
        .addTemporary("temporary", "secret", "B");
    emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .once()
        .inject(Fault.run(() -> emulator.accounts().revoke("A")).afterApplying());
    Map<String, String> options =
        Map.of(
            "endpoint",
            emulator.endpoint(),
            "project",
            "demo",
            "credentials.provider",
            Rotating.class.getName());

    range(1, 4, 2).write().format("maxcompute").options(options).mode("append").save("t");

    assertThat(storedIds("t")).isEqualTo(sequence(1, 4));
    assertFailure(
            () ->
                append(range(5, 5, 1))
                    .option("access-key-id", "temporary")
                    .option("access-key-secret", "secret")
                    .option("security-token", "A")
                    .save("t"))
        .contains("expired", "credentials.provider");
  }

  public static final class Rotating implements CredentialsProvider {
    private volatile String token = "A";

    @Override
    public Credentials get() {
      return new Credentials("temporary", "secret", token);
    }

    @Override
    public void refresh(Credentials refused) {
      token = "B";
    }
  }
}
