package io.maxcompute.connector.flink.sink;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamWriteTest extends FlinkTest {
  private final Feed feed = new Feed();

  private Job write(StreamExecutionEnvironment env, String table, String... options) {
    feed.stream(env, table.equals("t") ? T : P).sinkTo(sink(table, options).build()).uid("sink");
    Job job = start(env);
    feed.awaitEmitted();
    return job;
  }

  private void feed(long first, long last) {
    feed.send(range(first, last).stream().map(Numbers::plain).toList());
  }

  @Test
  void rowsShowAtCheckpointsAndAnIdleWriterOpensNoSession() {
    Job job = write(checkpointed(2), "t");
    job.checkpoint();
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).isEmpty();

    Rule lost =
        emulator.faults().on(Operation.COMMIT_UPLOAD).once().inject(Fault.drop().afterApplying());
    feed(1, 1);
    assertThat(ids("t")).isEmpty();
    job.checkpoint();
    awaitIds("t", range(1, 1));
    job.checkpoint();

    assertThat(lost.hits()).isOne();
    assertThat(ids("t")).containsExactly(1L);
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(1);
  }

  @Test
  void aFailedUploadFailsTheCheckpointAndARestoreWritesEveryRow() {
    Job job = write(checkpointed(3), "t", "retry.timeout", "0s");
    String before = job.checkpoint();
    feed(1, 6);
    emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.error(500, "InternalServerError"));

    assertThat(failure(job::checkpoint)).contains("CheckpointException");
    assertThat(job.awaitFailure()).contains("InternalServerError");
    assertThat(ids("t")).isEmpty();

    emulator.faults().clear();
    write(restored(3, before), "t").stopWithSavepoint(directory);
    assertThat(ids("t")).isEqualTo(range(1, 6));
  }

  @Test
  void aCrashBetweenTwoPartitionsCommitsOnlyTheOtherAndACancelCommitsNothing() {

    emulator
        .faults()
        .on(Operation.COMMIT_UPLOAD)
        .when(commit -> commit.partition().contains("b"))
        .once()
        .inject(Fault.stall());

    Job job = write(checkpointed(1), "p");
    feed.send(List.of(Numbers.partitioned(1), Numbers.partitioned(2)));
    String both = job.checkpoint();
    awaitIds("p", range(1, 1));
    Cluster.await(
        "the second commit", () -> emulator.requests(Operation.COMMIT_UPLOAD).size() == 2);
    job.cancel();

    Job restored = write(restored(2, both), "p");
    awaitIds("p", range(1, 2));
    feed.insert(3L, "v3", "a");
    restored.cancel();
    assertThat(ids("p")).isEqualTo(range(1, 2));

    write(restored(1, both), "p").stopWithSavepoint(directory);
    assertThat(ids("p")).isEqualTo(range(1, 3));
  }

  @Test
  void aJobThatRestartsByItselfKeepsEveryRowOnceInManyPartitions() {
    emulator.faults().on(Operation.COMMIT_UPLOAD).nth(7).inject(Fault.error(403, "NoPermission"));
    Rule refused =
        emulator.faults().on(Operation.WRITE_BLOCK).nth(7).inject(Fault.error(403, "NoPermission"));
    write(
        checkpointed(
            2,
            "restart-strategy.type",
            "fixed-delay",
            "execution.checkpointing.interval",
            "200ms",
            "execution.checkpointing.unaligned.enabled",
            "true"),
        "p",
        "sink.buffer-size",
        "256KB");

    feed.send(
        range(1, 200).stream()
            .map(id -> Feed.of(RowKind.INSERT, id, "x".repeat(4000), "d" + id % 9))
            .toList());

    awaitIds("p", range(1, 200));
    assertThat(refused.hits()).isOne();
  }

  @Test
  void theRowsOfAnAbortedCheckpointAreCommittedWithTheNext() {
    Gate upload = new Gate();
    emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.hold(upload));
    Job job =
        write(
            checkpointed(
                1,
                "execution.checkpointing.timeout",
                "3s",
                "execution.checkpointing.tolerable-failed-checkpoints",
                "100"),
            "t");
    feed(1, 2);
    Cluster.await(
        "a checkpoint to expire during the upload",
        () ->
            failure(job::checkpoint).contains("expired")
                && !emulator.requests(Operation.WRITE_BLOCK).isEmpty());
    upload.release();
    feed(3, 4);
    assertThat(ids("t")).isEmpty();

    Cluster.await(
        "a checkpoint",
        () -> job.startCheckpoint().handle((path, expired) -> expired == null).join());

    awaitIds("t", range(1, 4));
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSessionThatExpiredStopsTheRestoreUnlessItIsSkipped(boolean committed) {
    if (!committed) {
      emulator.faults().on(Operation.COMMIT_UPLOAD).inject(Fault.error(403, "NoPermission"));
    }
    Job job = write(checkpointed(1), "p");
    feed.send(Stream.of(1L, 3L, 5L).map(Numbers::partitioned).toList());
    String path = job.checkpoint();
    List<Long> published = committed ? List.of(1L, 3L, 5L) : List.of();
    awaitIds("p", published);
    job.cancel();
    emulator.faults().clear();
    emulator.clock().advance(Duration.ofHours(25));

    StreamExecutionEnvironment env = restored(1, path);
    feed.stream(env, P).sinkTo(sink("p").build()).uid("sink");
    assertThat(start(env).awaitFailure())
        .contains(
            "upload session",
            "demo.p partition ds=a",
            "3 rows",
            "cannot tell",
            "sink.unknown-session=skip");

    write(restored(1, path), "p", "sink.unknown-session", "skip").stopWithSavepoint(directory);
    assertThat(ids("p")).isEqualTo(published);
  }

  @Test
  void aColumnAddedWhileTheStreamRunsIsNullAndNoSecretIsStored() throws IOException {
    Job job = write(checkpointed(1), "t");
    feed(1, 1);
    job.checkpoint();
    awaitIds("t", range(1, 1));
    emulator.sql("ALTER TABLE t ADD COLUMNS (c BIGINT)");
    emulator.insert("t", List.of(row(2, "b", 7)));
    feed(3, 3);
    String savepoint = job.stopWithSavepoint(directory);

    assertThat(query(sql(), "SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, v1, null", "2, b, 7", "3, v3, null");
    assertThat(
            Files.readString(
                Path.of(URI.create(savepoint)).resolve("_metadata"), StandardCharsets.ISO_8859_1))
        .contains(emulator.requests(Operation.COMMIT_UPLOAD).get(1).params().get("uploadid"))
        .doesNotContain(Emulator.ACCESS_KEY_SECRET);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBoundedStreamCommitsItsLastRowsWithCheckpointsOnOrOff(boolean checkpoints) {
    StreamExecutionEnvironment env = checkpoints ? checkpointed(2) : cluster().environment(2);
    Numbers.upTo(env, 9).sinkTo(sink("p").build(Numbers::partitioned));
    start(env).awaitEnd();
    assertThat(ids("p")).isEqualTo(range(1, 9));
  }

  @Test
  void theWritersOfAPartitionShareOneBlock() {
    Job job = write(checkpointed(4), "p");
    feed.send(
        range(1, 40).stream().map(id -> Feed.of(RowKind.INSERT, id, "v", "d" + id % 3)).toList());
    job.checkpoint();
    awaitIds("p", range(1, 40));
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSize(3);
  }

  @Test
  void rowsBeyondTheBudgetWaitInASavepointAndADrainPublishesThem() {
    emulator.limits().noRateLimits();
    // Without checkpoints the budget is the smallest.
    Job job = write(cluster().environment(3), "p");
    feed.send(range(1, 60).stream().map(id -> Feed.of(RowKind.INSERT, id, "v", "d" + id)).toList());
    job.savepoint(directory);
    assertThat(job.gauge("pendingSessions")).isEqualTo(40);
    assertThat(job.gauge("spooledBytes")).isPositive();
    assertThat(job.gauge("oldestUnpublishedMillis")).isPositive();
    String savepoint = job.stopWithSavepoint(directory);
    assertThat(emulator.count("p")).isBetween(40L, 59L);

    write(restored(2, savepoint), "p").drain(directory);
    assertThat(ids("p")).isEqualTo(range(1, 60));
  }

  @Test
  void twoSinksOnOneTableShareItsBudget() {
    emulator.limits().noRateLimits();
    StreamExecutionEnvironment env = cluster().environment(1);
    DataStream<RowData> rows = feed.stream(env, P);
    rows.sinkTo(sink("p").build());
    rows.sinkTo(sink("p").build());
    Job job = start(env);
    feed.send(range(1, 25).stream().map(id -> Feed.of(RowKind.INSERT, id, "v", "d" + id)).toList());
    job.savepoint(directory);
    assertThat(job.gauge("pendingSessions")).isEqualTo(40);
  }

  @Test
  void skippingUnknownSessionsDoesNotHideALossAtALaterFailover() {
    emulator
        .faults()
        .on(Operation.COMMIT_UPLOAD)
        .once()
        .inject(Fault.run(() -> emulator.clock().advance(Duration.ofHours(25))));
    Job job =
        write(
            checkpointed(1, "restart-strategy.type", "fixed-delay"),
            "t",
            "sink.unknown-session",
            "skip");
    feed(1, 1);
    job.checkpoint();
    assertThat(job.awaitFailure()).contains("Cannot restore the write", "1 rows");
  }

  @Test
  void atLeastOnceShowsRowsWithoutACheckpointAndACheckpointWaitsForThem() {
    Job job = write(checkpointed(2), "p", "sink.delivery-guarantee", "at-least-once");
    feed.send(List.of(Numbers.partitioned(1), Numbers.partitioned(2)));
    awaitIds("p", range(1, 2));
    feed.insert(3L, "v3", "c");
    job.checkpoint();
    assertThat(ids("p")).isEqualTo(range(1, 3));
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).isEmpty();
  }

  @Test
  void nullAndEmptyValuesGoToTheNullPartitionThroughOneWriter() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    StreamExecutionEnvironment env = checkpointed(8);
    DataStream<RowData> rows = feed.stream(env, P);
    rows.sinkTo(sink("p", "sink.null-partition", "none").build()).setParallelism(1);
    rows.sinkTo(sink("d", "sink.null-partition", "none").build());
    Job job = start(env);
    feed.insert(1L, "v", null);
    feed.insert(2L, "v", "");
    feed.insert(3L, "v", "none");
    job.stopWithSavepoint(directory);

    for (String table : List.of("p", "d")) {
      assertThat(emulator.partitions(table)).containsExactly("ds=none");
      assertThat(ids(table)).isEqualTo(range(1, 3));
    }
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(1);
  }

  @Test
  void spoolsGoToFlinksTemporaryFolder() throws Exception {
    Path folder = Files.createDirectory(directory.resolve("flink-tmp"));
    Cluster own = new Cluster(1, Configuration.fromMap(Map.of("io.tmp.dirs", folder.toString())));
    try (WatchService created = folder.getFileSystem().newWatchService()) {
      StreamExecutionEnvironment env =
          own.environment(1, "execution.checkpointing.interval", "1 h");
      Numbers.upTo(env, 1).sinkTo(sink("t").build(Numbers::large));
      WatchKey key = folder.register(created, StandardWatchEventKinds.ENTRY_CREATE);
      env.execute();
      Cluster.await(
          "a spool",
          () ->
              key.pollEvents().stream()
                  .anyMatch(event -> event.context().toString().endsWith(".spool")));
    } finally {
      own.stop();
    }
  }

  @Test
  void aBoundedStreamWithoutAFinalCheckpointIsRefused() {
    StreamExecutionEnvironment env =
        checkpointed(1, "execution.checkpointing.checkpoints-after-tasks-finish", "false");
    Numbers.upTo(env, 1).sinkTo(sink("t").build(Numbers::plain));
    assertThat(failure(env::getStreamGraph)).contains("the last rows would never be published");
  }
}
