package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResumeTest extends CommandTest {
  private static final String SIX = "1,a\n2,b\n3,c\n4,d\n5,e\n6,f\n";
  private static final List<String> SIX_ROWS =
      List.of("[1, a]", "[2, b]", "[3, c]", "[4, d]", "[5, e]", "[6, f]");

  @Test
  void failedBlockFailsTheRunAndOnlyItIsSentAgain() throws IOException {
    failAtLastBlock("");
    workingDirectory = Files.createDirectory(home.resolve("elsewhere"));
    Files.setLastModifiedTime(home.resolve("a"), FileTime.fromMillis(0));
    succeeds("r");
    assertThat(rows("t")).isEqualTo(SIX_ROWS);
    assertThat(blocksWritten()).containsExactly(2L);
    assertThat(succeeds("show history").err()).contains("\tsuccess\t");
  }

  @Test
  void editedFileNeedsForceAndThenEqualsAFreshUpload() throws IOException {
    failAtLastBlock("");
    write("a", "0,z\n" + SIX);
    assertThat(fails("resume")).contains("was changed", "--force");
    assertThat(emulator.count("t")).isZero();
    succeeds("resume -f");
    assertThat(rows("t")).hasSize(7).contains("[0, z]").containsAll(SIX_ROWS);
  }

  @Test
  void editIsSeenThoughSizeAndTimeAreKept() throws IOException {
    failAtLastBlock("");
    FileTime time = Files.getLastModifiedTime(home.resolve("a"));
    Files.setLastModifiedTime(write("a", SIX.replace('a', 'z')), time);
    assertThat(fails("resume")).contains("was changed");
  }

  @Test
  void changedTableNeedsForce() throws IOException {
    failAtLastBlock(" -ss false");
    emulator.sql("ALTER TABLE t ADD COLUMNS (c BIGINT)");
    assertThat(fails("resume")).contains("the table had the columns", "--force");
    succeeds("resume --force");
    assertThat(rows("t")).hasSize(6).contains("[1, a, null]");
  }

  @Test
  void expiredSessionThatWasNeverCommittedIsSentAgain() throws IOException {
    failAtLastBlock("");
    emulator.clock().advance(Duration.ofHours(25));
    assertThat(succeeds("resume").err()).contains("all are sent again");
    assertThat(rows("t")).isEqualTo(SIX_ROWS);
  }

  @Test
  void discardedRecordsAreCountedOnceOverRuns() throws IOException {
    write("a.gz", gzip("1,a\nx,b\n3,c\n4,d\ny,e\n6,f\n".getBytes(UTF_8)));
    on(Operation.WRITE_BLOCK).block(2).once().inject(DENIED);
    fails("upload a.gz t -bs 8B -dbr true -mbr 2");
    assertThat(succeeds("resume").err()).contains("uploaded 4 records, and discarded 2");
    assertThat(succeeds("show bad").out()).isEqualTo("x,b\ny,e\n");
    assertThat(rows("t")).containsExactly("[1, a]", "[3, c]", "[4, d]", "[6, f]");
  }

  @Test
  void commitWhoseReplyIsLostSucceedsAndResumeAddsNothing() throws IOException {
    write("a", "1,a\n2,b\n3,c\n");
    on(Operation.COMMIT_UPLOAD).once().inject(Fault.drop().afterApplying());
    succeeds("upload a t");
    assertThat(succeeds("resume --force").lastLine()).isEqualTo("OK");
    assertThat(emulator.count("t")).isEqualTo(3);
  }

  @Test
  void commitInDoubtIsSettledWithoutTheFile() throws IOException {
    leaveCommitInDoubt();
    Files.delete(home.resolve("a"));
    assertThat(succeeds("resume").err()).contains("commit is confirmed");
    assertThat(rows("t")).isEqualTo(SIX_ROWS);
  }

  @Test
  void commitInDoubtIsNotRepeatedForAnEditedFile() throws IOException {
    leaveCommitInDoubt();
    write("a", SIX + "7,g\n");
    assertThat(fails("resume --force")).contains("holds the rows of the files as they were");
    assertThat(rows("t")).isEqualTo(SIX_ROWS);
  }

  @Test
  void commitInDoubtIsNotRepeatedOnceItsSessionHasExpired() throws IOException {
    leaveCommitInDoubt();
    emulator.clock().advance(Duration.ofHours(25));
    assertThat(fails("resume --force")).contains("outcome unknown");
    assertThat(rows("t")).isEqualTo(SIX_ROWS);
  }

  @Test
  void refusedCommitIsAskedForAgainWithoutSending() throws IOException {
    write("a", SIX);
    denyOnce(Operation.COMMIT_UPLOAD);
    assertThat(fails("upload a t")).contains("Nothing was published");
    emulator.clearRequests();
    succeeds("resume");
    assertThat(rows("t")).isEqualTo(SIX_ROWS);
    assertThat(blocksWritten()).isEmpty();
  }

  @Test
  void refusedCommitLeavesNoDoubtOnceItsSessionHasExpired() throws IOException {
    write("a", SIX);
    failsAt(Operation.COMMIT_UPLOAD, "upload a t");
    emulator.clock().advance(Duration.ofHours(25));

    assertThat(succeeds("resume").err()).contains("all are sent again");
    assertThat(rows("t")).isEqualTo(SIX_ROWS);
  }

  @Test
  void forceForgetsTheBadRecordsOfTheOldFile() throws IOException {
    write("a", "1,a\n2,b\nx,c\n");
    failsAt(Operation.COMMIT_UPLOAD, "upload a t -bs 4B -dbr true");
    write("a", "1,a\n");

    succeeds("resume --force");

    assertThat(succeeds("show bad").out()).isEmpty();
  }

  @Test
  void stagedUploadResumesAfterAFailedBlockAndAfterAFailedInsert() throws IOException {
    failAtLastBlock(" -ow true -o sink.mode=staged");
    on(Operation.SUBMIT_SQL).sql("INSERT").once().inject(Fault.failSql("no quota"));
    assertThat(fails("resume")).contains("no quota");
    assertThat(blocksWritten()).containsExactly(2L);
    succeeds("resume");
    assertThat(rows("t")).isEqualTo(SIX_ROWS);
    assertThat(emulator.tables()).containsExactly("p", "t");
  }

  @Test
  void runningSessionCannotBeResumedOrPurged() throws IOException {
    write("a", SIX);
    try (Gate gate = new Gate()) {
      on(Operation.WRITE_BLOCK).inject(Fault.hold(gate));
      CompletableFuture<Result> upload = CompletableFuture.supplyAsync(() -> tunnel("upload a t"));
      gate.awaitArrival();
      assertThat(fails("resume")).contains("still running");
      assertThat(succeeds("purge 0").out()).isEmpty();
      assertThat(succeeds("show history").err()).contains("\trunning\t");
      cancelled = true;
      assertThat(upload.join().err()).contains("cancelled", "tunnel resume");
    }
    assertThat(emulator.count("t")).isZero();
  }

  @Test
  void configuredTunnelServesUploadResumeAndDownload() throws IOException {
    try (Emulator advertised = Emulator.start()) {
      emulator.behaviour().oldPrivateCloud().advertiseTunnel(advertised.tunnelEndpoint());
      String flag = " -te " + emulator.tunnelEndpoint();
      failAtLastBlock(flag);
      succeeds("resume");
      assertThat(succeeds("download t -" + flag).out().lines())
          .containsExactlyInAnyOrderElementsOf(SIX.lines().toList());
      assertThat(advertised.requests()).isEmpty();
    }
  }

  @Test
  void downloadGoesOnWhereItStopped() throws IOException {
    String expected = failDownload("download t out/all.csv -h true -cn id,v");
    assertThat(list("out")).containsExactly("all.csv.tunnel-part");
    assertThat(fails("upload out t -sd other")).contains("unfinished download");
    assertThat(succeeds("resume").lastLine()).isEqualTo("download OK");
    assertThat(list("out")).containsExactly("all.csv");
    assertThat(read("out/all.csv").equals("id,v\n" + expected)).isTrue();
    assertThat(emulator.requests(Operation.READ))
        .isNotEmpty()
        .noneMatch(read -> read.params().get("rowrange").startsWith("(0,"));
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD)).isEmpty();
  }

  @Test
  void downloadThatFailedWhileRenamingOnlyRenamesTheRest() throws IOException {
    emulator.insert("t", List.of(row(1, "a"), row(2, "b")));
    Path obstacle = write("out/out_1.csv/file", "");
    fails("download t out.csv -t 2");
    Files.delete(obstacle);
    Files.delete(obstacle.getParent());
    emulator.clock().advance(Duration.ofHours(25));

    succeeds("resume");

    assertThat(list("out")).containsExactly("out_0.csv", "out_1.csv");
    assertThat(read("out/out_0.csv") + read("out/out_1.csv")).isEqualTo("1,a\n2,b\n");
  }

  @Test
  void tamperedPartialFileIsWrittenAgain() throws IOException {
    String expected = failDownload("download t out");
    write("out.tunnel-part", read("out.tunnel-part").replace("1,", "9,"));
    succeeds("resume");
    assertThat(read("out").equals(expected)).isTrue();
  }

  @Test
  void downloadNeverContinuesInANewSession() throws IOException {
    write("out", "an earlier download");
    failDownload("download t out");
    emulator.overwrite("t", "", List.of(row(1, "new")));
    emulator.clock().advance(Duration.ofHours(25));
    assertThat(fails("resume")).contains("--force");
    assertThat(read("out")).isEqualTo("an earlier download");
    succeeds("resume --force");
    assertThat(read("out")).isEqualTo("1,new\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"GZIP", "GZIP_STREAM"})
  void compressedUnloadResumes(String compression) throws IOException {
    String expected = failDownload("unload t out -t 1 --compress " + compression);
    succeeds("resume");
    assertThat(list("out")).containsExactly("unload_0_1.gz");
    try (InputStream in =
        new GZIPInputStream(Files.newInputStream(home.resolve("out/unload_0_1.gz")))) {
      assertThat(new String(in.readAllBytes(), UTF_8).equals(expected)).isTrue();
    }
  }

  private void failAtLastBlock(String flags) throws IOException {
    write("a", SIX);
    Rule broken =
        on(Operation.WRITE_BLOCK).block(2).inject(Fault.error(500, "InternalServerError"));
    assertThat(fails("upload a t -bs 8B" + IMPATIENT + flags))
        .contains("upload block failed, block id: 3", "500", "tunnel resume");
    assertThat(emulator.count("t")).isZero();
    broken.remove();
    emulator.clearRequests();
  }

  private void leaveCommitInDoubt() throws IOException {
    write("a", SIX);
    on(Operation.GET_UPLOAD)
        .when(request -> !emulator.requests(Operation.COMMIT_UPLOAD).isEmpty())
        .inject(Fault.drop());
    assertThat(fails("upload a t" + IMPATIENT)).contains("outcome unknown");
    emulator.faults().clear();
  }

  /** Returns what the whole download should give. */
  private String failDownload(String command) {
    String padding = "x".repeat(100);
    emulator.generate("t", "", 30_000, id -> row(id, padding));
    on(Operation.READ).inject(Fault.drop().afterRows(25_000));
    assertThat(failsImpatiently(command + " -o scan.streams=1")).contains("Cannot read rows");
    emulator.faults().clear();
    emulator.clearRequests();
    return LongStream.range(0, 30_000)
        .mapToObj(id -> id + "," + padding + "\n")
        .collect(Collectors.joining());
  }
}
