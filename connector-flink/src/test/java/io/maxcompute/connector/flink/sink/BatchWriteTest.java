package io.maxcompute.connector.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.CredentialsProvider;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.fault.Rule;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.util.Map;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchWriteTest extends FlinkTest {
  private static final String[] RESTARTS = {"restart-strategy.type", "fixed-delay"};

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTaskThatAlwaysFailsLeavesTheOldRows(boolean overwrite) {
    emulator.insert("t", rows(1, 3));
    emulator.faults().on(Operation.WRITE_BLOCK).block(1).inject(Fault.error(403, "NoPermission"));
    StreamExecutionEnvironment env = batch(2);
    Numbers.upTo(env, 6)
        .sinkTo((overwrite ? sink("t").overwrite() : sink("t")).build(id -> Numbers.plain(id + 3)));

    assertThat(start(env).awaitFailure()).contains("NoPermission", "demo.t");
    assertThat(ids("t")).isEqualTo(range(1, 3));
  }

  @Test
  void aRestartedTaskReplacesItsBlock() {
    emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .block(1)
        .once()
        .inject(Fault.error(403, "NoPermission").afterApplying());
    StreamExecutionEnvironment env = batch(2, RESTARTS);
    Numbers.upTo(env, 8).sinkTo(sink("t").build(Numbers::plain));

    start(env).awaitEnd();

    assertThat(ids("t")).isEqualTo(range(1, 8));
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(1);
    assertThat(emulator.requests(Operation.WRITE_BLOCK))
        .extracting(Request::blockId)
        .containsExactlyInAnyOrder(0L, 1L, 1L);
  }

  @Test
  void aLostCommitReplyAndAStalledUploadStillGiveEachRowOnce() {
    emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.stall().afterRequestBytes(10));
    Rule lost =
        emulator.faults().on(Operation.COMMIT_UPLOAD).once().inject(Fault.drop().afterApplying());
    StreamExecutionEnvironment env = batch(1);
    Numbers.upTo(env, 3).sinkTo(sink("t", "tunnel.timeout", "2s").build(Numbers::plain));

    start(env).awaitEnd();

    assertThat(lost.hits()).isOne();
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSizeGreaterThan(1);
    assertThat(ids("t")).isEqualTo(range(1, 3));
  }

  @Test
  void aBadPartitionValueFailsAStagedWriteWhichDropsItsTable() {
    StreamExecutionEnvironment env = batch(2);
    Numbers.upTo(env, 4)
        .sinkTo(sink("p").build(id -> Feed.of(RowKind.INSERT, id, "v", id == 4 ? "a/b" : "a")));

    assertThat(start(env).awaitFailure()).contains("'a/b'", "partition column ds");

    assertThat(emulator.sqlRuns()).isNotEmpty();
    Cluster.await("the staging table to go", () -> emulator.tables().size() == 2);
    assertThat(emulator.partitions("p")).isEmpty();
  }

  @Test
  void aStagedWriteRefusesASavepointAndDropsItsTableWhenCancelled() {
    Gate upload = new Gate();
    emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.hold(upload));
    StreamExecutionEnvironment env = cluster().environment(1);
    Numbers.upTo(env, 4).sinkTo(sink("p").build(Numbers::partitioned));
    Job job = start(env);
    upload.awaitArrival();
    assertThat(emulator.tables()).hasSize(3);

    assertThat(failure(() -> job.savepoint(directory))).contains("Cannot take a savepoint");
    job.cancel();

    Cluster.await("the staging table to go", () -> emulator.tables().size() == 2);
    assertThat(emulator.count("p")).isZero();
  }

  @Test
  void withoutTheRightToCreateATableTheErrorNamesDirectMode() {
    emulator.behaviour().denyCreateTable(true);
    StreamExecutionEnvironment env = batch(1);
    Numbers.upTo(env, 4).sinkTo(sink("p").build(Numbers::partitioned));
    assertThat(start(env).awaitFailure()).contains("sink.mode=direct");
  }

  @Test
  void aFailureAmongDirectCommitsListsWhatWasPublished() {
    emulator.faults().on(Operation.COMMIT_UPLOAD).skip(1).inject(Fault.error(403, "NoPermission"));
    StreamExecutionEnvironment env = batch(1);
    Numbers.upTo(env, 4).sinkTo(sink("p", "sink.mode", "direct").build(Numbers::partitioned));

    assertThat(start(env).awaitFailure()).contains("Published: [ds=a]", "Not published: [ds=b]");
    assertThat(ids("p")).containsExactly(1L, 3L);
  }

  @Test
  void moreTasksThanASessionHasBlocksAreStagedAndThrottlingOnlySlowsThem() {
    emulator.sql("CREATE TABLE c (id BIGINT, v STRING) CLUSTERED BY (id) INTO 4 BUCKETS");
    emulator.limits().blocksPerSession(2).concurrentTransfers(2);
    Rule throttled =
        emulator
            .faults()
            .on(Operation.WRITE_BLOCK)
            .times(2)
            .inject(Fault.error(429, "FlowExceeded"));
    StreamExecutionEnvironment env = batch(5);
    DataStream<Long> ids = Numbers.upTo(env, 20);
    ids.sinkTo(sink("t", "tunnel.max-blocks", "2").build(Numbers::plain));
    ids.sinkTo(sink("c").overwrite().build(Numbers::plain)).setParallelism(1);

    start(env).awaitEnd();

    assertThat(throttled.hits()).isEqualTo(2);
    assertThat(ids("t")).isEqualTo(range(1, 20));
    assertThat(ids("c")).isEqualTo(range(1, 20));
    assertThat(emulator.tables()).containsExactly("c", "p", "t");
  }

  @Test
  void permanentThrottlingEndsAtTheDeadline() {
    emulator.limits().concurrentTransfers(0);
    StreamExecutionEnvironment env = batch(1);
    Numbers.upTo(env, 1).sinkTo(sink("t", "retry.timeout", "500ms").build(Numbers::plain));
    assertThat(start(env).awaitFailure()).contains("SlotExceeded", "retry.timeout");
  }

  @Test
  void sinksThatRaceForOneMissingPartitionAllSucceed() {
    emulator.behaviour().rejectOverlappingCommits(true);
    StreamExecutionEnvironment env = batch(1);
    for (long id = 1; id <= 4; id++) {
      env.fromSequence(id, id).sinkTo(sink("p", "partition", "ds=new").build(Numbers::plain));
    }
    start(env).awaitEnd();
    assertThat(ids("p")).isEqualTo(range(1, 4));
  }

  @Test
  void manyPartitionsShareOneSmallBuffer() {
    StreamExecutionEnvironment env = batch(1);
    Numbers.upTo(env, 730)
        .sinkTo(
            sink("p", "sink.buffer-size", "256KB")
                .build(id -> Feed.of(RowKind.INSERT, id, "x".repeat(4000), "d" + id % 365)));

    start(env).awaitEnd();

    assertThat(emulator.partitions("p")).hasSize(365);
    assertThat(ids("p")).isEqualTo(range(1, 730));
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSize(1);
  }

  @Test
  void aValueOverTheFieldLimitIsRefusedByColumnAndSize() {
    StreamExecutionEnvironment env = batch(1);
    Numbers.upTo(env, 1)
        .sinkTo(sink("t").build(id -> Feed.of(RowKind.INSERT, id, "x".repeat(9 << 20))));
    assertThat(start(env).awaitFailure()).contains("column v", (9 << 20) + " bytes");
  }

  @Test
  void noTaskOfAWriteIsRunSpeculatively() {
    StreamExecutionEnvironment env =
        adaptiveBatch(2, "execution.batch.speculative.enabled", "true");
    Numbers.upTo(env, 1).sinkTo(sink("t").build(Numbers::plain));
    assertThat(env.getStreamGraph().getJobGraph().getVertices())
        .filteredOn(JobVertex::isSupportsConcurrentExecutionAttempts)
        .singleElement()
        .extracting(JobVertex::getName)
        .asString()
        .startsWith("Source")
        .doesNotContain("Upload");
  }

  @Test
  void aChangelogIntoATableWithoutAKeyIsAnError() {
    StreamExecutionEnvironment env = batch(1);
    Numbers.upTo(env, 1).sinkTo(sink("t").build(id -> Feed.of(RowKind.DELETE, id, "v")));
    assertThat(start(env).awaitFailure()).contains("kind DELETE");
  }

  @Test
  void tasksAndTheCommitterPickUpRefreshedCredentials() {
    emulator
        .accounts()
        .addTemporary("temporary", "secret", "A")
        .addTemporary("temporary", "secret", "B");
    Rotating.token = "A";
    emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .once()
        .inject(
            Fault.run(
                    () -> {
                      Rotating.token = "B";
                      emulator.accounts().revoke("A");
                    })
                .afterApplying());
    StreamExecutionEnvironment env = batch(2);
    Numbers.upTo(env, 4)
        .sinkTo(
            MaxComputeSink.builder()
                .options(
                    Map.of(
                        "endpoint",
                        emulator.endpoint(),
                        "credentials.provider",
                        Rotating.class.getName()))
                .table("demo.t")
                .option("project", "demo")
                .build(Numbers::plain));

    start(env).awaitEnd();

    assertThat(Rotating.token).isEqualTo("B");
    assertThat(ids("t")).isEqualTo(range(1, 4));
  }

  /** Hands out the token that the test has set. */
  public static final class Rotating implements CredentialsProvider {
    static volatile String token = "";

    @Override
    public Credentials get() {
      return new Credentials("temporary", "secret", token);
    }
  }
}
