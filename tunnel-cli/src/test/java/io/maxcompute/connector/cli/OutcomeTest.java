package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run says was published, and that a later run never publishes it again. */
class OutcomeTest extends CommandTest {

  @BeforeEach
  void prepare() throws IOException {
    emulator.sql(DELTA_TABLE + ";" + PARTITIONED_DELTA_TABLE);
    write("a", "1,a\n2,b\n");
    write("keyed", "1,a,x\n2,b,y\n");
  }

  @ParameterizedTest
  @CsvSource({
    "upload a t -bs 4B, t, false",
    "upload a t -bs 4B, t, true",
    "upload a t -o sink.mode=staged, t, false",
    "upload keyed p -acp true, p, true",
    "upload keyed p -acp true -o sink.mode=direct, p, false",
    "upsert a k, k, false"
  })
  void committedSessionIsNotSentAgainThoughHistoryLostTheCommit(
      String line, String table, boolean losesBlocks) throws IOException {
    String id = succeeds(line).sessionId();
    forgetCommit(id);
    for (String name : list(SESSIONS + id)) {
      if (losesBlocks && name.startsWith("sent_")) {
        Files.delete(home.resolve(SESSIONS + id).resolve(name));
      }
    }
    emulator.clearRequests();
    assertThat(succeeds("resume").lastLine()).isEqualTo("OK");
    assertThat(emulator.count(table)).isEqualTo(2);
    assertThat(emulator.requests(Operation.WRITE_BLOCK, Operation.WRITE_UPSERT)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void forceDoesNotSendACommittedSessionAgain(String mode) throws IOException {
    forgetCommit(succeeds("upload keyed p -acp true -o sink.mode=" + mode).sessionId());
    write("keyed", "1,a,x\n2,b,y\n3,c,z\n");
    assertThat(fails("resume --force")).contains("as they were");
    assertThat(emulator.count("p")).isEqualTo(2);
  }

  @Test
  void confirmedCommitIsReportedThoughTheFolderHasBeenCleared() throws IOException {
    Path file = write("out/a", "1,a\n");
    forgetCommit(succeeds("upload out t").sessionId());
    Files.delete(file);
    assertThat(succeeds("resume").err()).contains("commit is confirmed");
    assertThat(emulator.count("t")).isOne();
  }

  @Test
  void stagedUploadWhoseTableHasExpiredIsSentAgain() {
    failsAt(Operation.WRITE_BLOCK, "upload keyed p -acp true");
    emulator.clock().advance(Duration.ofDays(5));
    succeeds("resume -o retry.timeout=1s");
    assertThat(emulator.count("p")).isEqualTo(2);
  }

  @Test
  void resumedUpsertKeepsLaterChangesToAPartitionThatItHadPublished() {
    on(Operation.COMMIT_UPSERT)
        .when(request -> "ds=y".equals(request.params().get("partition")))
        .times(2)
        .inject(DENIED);
    assertThat(fails("upsert keyed kp -acp true")).contains("Published: [ds=x]");
    emulator.insert("kp", "ds=x", List.of(row(1, "newer")));
    assertThat(fails("resume")).contains("ds=x").doesNotContain("Nothing was");
    succeeds("resume");
    assertThat(rows("kp")).containsExactly("[1, newer, x]", "[2, b, y]");
  }

  @Test
  void refusedUpsertIsAbortedAndLeavesNoDoubt() {
    failsAt(Operation.COMMIT_UPSERT, "upsert a k");
    assertThat(emulator.requests(Operation.ABORT_UPSERT)).hasSize(1);

    denyOnce(Operation.COMMIT_UPSERT);
    assertThat(fails("resume")).contains("Nothing was published").doesNotContain("earlier run");
  }

  @Test
  void upsertWhoseSessionVanishesIsNoSuccess() {
    loseUpsertSession();
    succeeds("resume");
    assertThat(rows("k")).containsExactly("[1, a]", "[2, b]");
  }

  @Test
  void laterFailureDoesNotDenyAnUpsertInDoubt() throws IOException {
    emulator.behaviour().forgetFinishedUpserts(true);
    forgetCommit(succeeds("upsert a k").sessionId());
    denyOnce(Operation.COMMIT_UPSERT);
    assertThat(fails("resume")).contains("earlier run").doesNotContain("Nothing was");
    write("a", "x,a\n");
    assertThat(fails("resume --force")).contains("earlier run").doesNotContain("Nothing was");
  }

  @Test
  void laterRefusalDoesNotDenyACommitThatWentUnanswered() {
    on(Operation.COMMIT_UPLOAD).once().inject(Fault.drop());
    assertThat(fails("upload a t" + IMPATIENT)).contains("outcome unknown");
    denyOnce(Operation.COMMIT_UPLOAD);
    assertThat(fails("resume")).contains("outcome unknown").doesNotContain("Nothing was");
    succeeds("resume");
    assertThat(emulator.count("t")).isEqualTo(2);
  }

  @Test
  void failedInsertIntoIsNeitherDeniedNorRepeated() {
    on(Operation.SUBMIT_SQL).sql("INSERT").once().inject(Fault.failSql("conflict").afterSqlRan());
    assertThat(fails("upload keyed p -acp true")).doesNotContain("Nothing was");
    assertThat(fails("resume")).doesNotContain("Nothing was");
    assertThat(emulator.count("p")).isEqualTo(2);
  }

  @Test
  void historyThatCannotBeSavedDoesNotTurnASuccessIntoAFailure() {
    on(Operation.COMMIT_UPLOAD)
        .inject(
            Fault.run(
                () ->
                    Stream.of(home.resolve(SESSIONS).toFile().listFiles())
                        .forEach(
                            folder ->
                                folder
                                    .toPath()
                                    .resolve("new_session.properties")
                                    .toFile()
                                    .mkdir())));
    assertThat(succeeds("upload a t").err()).contains("Cannot record");
    assertThat(emulator.count("t")).isEqualTo(2);
  }

  @Test
  void cancelledUploadStopsItsQueuedInsert() {
    try (Gate gate = new Gate()) {
      on(Operation.SUBMIT_SQL).sql("INSERT").inject(Fault.hold(gate).whileSqlRuns());
      on(Operation.GET_INSTANCE)
          .when(poll -> gate.arrivals() > 0)
          .once()
          .inject(Fault.run(() -> cancelled = true));
      assertThat(fails("upload keyed p -acp true")).contains("Nothing was published");
      assertThat(emulator.requests(Operation.STOP_INSTANCE)).hasSize(1);
    }
    cancelled = false;
    assertThat(emulator.count("p")).isZero();
    succeeds("resume");
    assertThat(emulator.count("p")).isEqualTo(2);
  }

  @Test
  void cancelledDownloadStopsListingPartitions() throws Exception {
    try (Gate gate = new Gate()) {
      on(Operation.LIST_PARTITIONS).inject(Fault.hold(gate));
      CompletableFuture<Result> download =
          CompletableFuture.supplyAsync(() -> tunnel("download p/ds=x out"));
      gate.awaitArrival();
      cancelled = true;
      assertThat(download).succeedsWithin(Duration.ofSeconds(20));
      assertThat(download.join().err()).contains("cancelled");
    }
  }

  @Test
  void overwriteWhoseFailureWasNotSeenIsSentAgain() {
    on(Operation.SUBMIT_SQL).sql("INSERT").once().inject(Fault.failSql("no quota"));
    on(Operation.GET_INSTANCE)
        .when(
            request ->
                emulator.requests(Operation.SUBMIT_SQL).stream()
                    .anyMatch(job -> job.sql().contains("INSERT")))
        .inject(DENIED);
    assertThat(fails("upload keyed p -acp true -ow true")).contains("outcome unknown");
    emulator.faults().clear();
    assertThat(succeeds("resume").err()).contains("no quota", "sent again");
    assertThat(emulator.count("p")).isEqualTo(2);
  }

  private void loseUpsertSession() {
    on(Operation.COMMIT_UPSERT).once().inject(Fault.error(500, "InternalServerError"));
    on(Operation.GET_UPSERT)
        .when(request -> !emulator.requests(Operation.COMMIT_UPSERT).isEmpty())
        .once()
        .inject(Fault.error(404, "UpsertSessionNotFound"));
    assertThat(fails("upsert a k")).contains("outcome unknown", "tunnel resume");
  }

  /** Leaves the description as it was before the commit, as a loss of power can. */
  private void forgetCommit(String id) throws IOException {
    String file = SESSIONS + id + "/session.properties";
    write(
        file,
        read(file).replace("status=success", "status=running").replaceAll("commit-blocks=.*", ""));
  }
}
