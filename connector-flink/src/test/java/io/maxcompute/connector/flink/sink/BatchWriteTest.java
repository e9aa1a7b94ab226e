package io.maxcompute.connector.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.CredentialsProvider;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchWriteTest extends FlinkTest {
  /** Each task owns as many block ids as {@code sink.streams}. */
  private static final long SECOND_TASK = 4;

  private static final String[] RESTARTS = {"restart-strategy.type", "fixed-delay"};

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTaskThatAlwaysFailsLeavesTheOldRows(boolean overwrite) {
    emulator.insert("t", rows(1, 3));
    emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .block(SECOND_TASK)
        .inject(Fault.error(403, "NoPermission"));
    StreamExecutionEnvironment env = batch(2);
    Numbers.upTo(env, 6)
        .sinkTo((overwrite ? sink("t").overwrite() : sink("t")).build(id -> Numbers.large(id + 3)));

    assertThat(start(env).awaitFailure()).contains("NoPermission", "demo.t");
    assertThat(ids("t")).isEqualTo(range(1, 3));
  }

  @Test
  void aRestartedTaskReplacesItsBlock() {
    emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .block(SECOND_TASK)
        .once()
        .inject(Fault.error(403, "NoPermission").afterApplying());
    StreamExecutionEnvironment env = batch(2, RESTARTS);
    Numbers.upTo(env, 8).sinkTo(sink("t").build(Numbers::large));

    start(env).awaitEnd();

    assertThat(ids("t")).isEqualTo(range(1, 8));
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(1);
    assertThat(emulator.requests(Operation.WRITE_BLOCK))
        .extracting(Request::blockId)
        .containsExactlyInAnyOrder(0L, SECOND_TASK, SECOND_TASK);
  }

  @Test
  void theSmallOutputsOfAllTasksShareOneBlock() {
    StreamExecutionEnvironment env = batch(12);
    Numbers.upTo(env, 24).sinkTo(sink("t").build(Numbers::plain));
    start(env).awaitEnd();

    assertThat(ids("t")).isEqualTo(range(1, 24));
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(1);
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSize(1);
  }

  @Test
  void aLargeOutputTakesSeveralBlocksAtOnce() {
    Gate uploads = new Gate();
    emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.hold(uploads));
    StreamExecutionEnvironment env = batch(1);
    Numbers.upTo(env, 20).sinkTo(sink("t", "sink.streams", "2").build(Numbers::large));
    Job job = start(env);
    uploads.awaitArrivals(2);
    uploads.release();
    job.awaitEnd();

    assertThat(ids("t")).isEqualTo(range(1, 20));
    assertThat(emulator.requests(Operation.WRITE_BLOCK))
        .extracting(Request::blockId)
        .containsOnly(0L, 1L);
  }

  @Test
  void tasksDoNotAskForTheTunnelEndpointAgain() {
    range(1, 6).forEach(id -> emulator.insert("p", "ds=" + id, rows(id, id)));
    StreamExecutionEnvironment env = batch(6);
    env.fromSource(source("p").build(), WatermarkStrategy.noWatermarks(), "p")
        .sinkTo(sink("t").build(row -> Numbers.large(row.getLong(0))));
    start(env).awaitEnd();

    assertThat(ids("t")).isEqualTo(range(1, 6));
    // The source's enumerator, the write's coordinator and its committer.
    assertThat(emulator.requests(Operation.ROUTE)).hasSize(3);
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
