package io.maxcompute.connector.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.util.List;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Losing the TaskManager loses the writers' finished output too, so the whole job runs again. */
@Execution(ExecutionMode.SAME_THREAD)
class LostTaskManagerTest extends FlinkTest {
  private static Cluster own;

  @BeforeAll
  static void startCluster() {
    own = new Cluster(2);
  }

  @AfterAll
  static void stopCluster() {
    own.stop();
  }

  @Override
  protected Cluster cluster() {
    return own;
  }

  @ParameterizedTest(name = "{0} mode, {1}, during {2} {3}")
  @CsvSource({
    "batch, direct into t, WRITE_BLOCK, 1",
    "batch, direct into t, WRITE_BLOCK, 2",
    "batch, direct into t, COMMIT_UPLOAD, 1",
    "streaming, direct into t, COMMIT_UPLOAD, 1",
    "batch, direct into p, COMMIT_UPLOAD, 1",
    "batch, direct into p, COMMIT_UPLOAD, 2",
    "batch, staged into p, SUBMIT_SQL, 2",
  })
  void doublesNothing(String runtimeMode, String write, Operation operation, int nth) {
    Gate applied = new Gate();
    emulator.faults().on(operation).nth(nth).inject(Fault.hold(applied).afterApplying());
    String table = write.substring(write.length() - 1);
    StreamExecutionEnvironment env =
        batch(2, "execution.runtime-mode", runtimeMode, "restart-strategy.type", "fixed-delay");
    MaxComputeSink.Builder sink = sink(table, "sink.mode", write.split(" ")[0]);
    Numbers.upTo(env, 10)
        .sinkTo(
            table.equals("t")
                ? sink.build(
                    operation == Operation.WRITE_BLOCK && nth == 2
                        ? Numbers::large
                        : Numbers::plain)
                : sink.build(Numbers::partitioned));
    Job job = start(env);

    applied.awaitArrival();
    own.replaceTaskManager();
    applied.release();
    job.awaitEnd();

    assertThat(job.graph().getAllExecutionVertices())
        .anyMatch(
            task ->
                task.getTaskNameWithSubtaskIndex().contains("Upload")
                    && task.getCurrentExecutionAttempt().getAttemptNumber() > 0);
    assertThat(ids(table)).isEqualTo(range(1, 10));
    assertThat(emulator.tables()).containsExactly("p", "t");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAbandonedUploadThatLandsFailsTheJobAtOnce(boolean duringTheCommit) {
    Gate zombie = new Gate();
    emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.hold(zombie).afterBody());
    // The retry reads the block list twice, and then the committer does.
    emulator
        .faults()
        .on(duringTheCommit ? Operation.COMMIT_UPLOAD : Operation.GET_UPLOAD)
        .nth(duringTheCommit ? 1 : 4)
        .inject(Fault.run(zombie::releaseAndWait));
    StreamExecutionEnvironment env = batch(1, "restart-strategy.type", "fixed-delay");
    Numbers.upTo(env, 4)
        .map(
            new RichMapFunction<Long, Long>() {
              private static final long serialVersionUID = 1L;

              @Override
              public Long map(Long id) {
                return getRuntimeContext().getTaskInfo().getAttemptNumber() == 0 ? -id : id;
              }
            })
        .sinkTo(sink("t").build(Numbers::large));
    Job job = start(env);

    zombie.awaitArrival();
    own.replaceTaskManager();

    assertThat(job.awaitFailure())
        .contains(
            "SuppressRestartsException",
            "of another upload",
            duringTheCommit ? "The rows are visible" : "Nothing was published");
    assertThat(ids("t")).isEqualTo(duringTheCommit ? range(-4, -1) : List.of());
  }

  @Test
  void aBatchOfUpsertsThatRunsAgainEndsTheSame() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    Gate applied = new Gate();
    emulator
        .faults()
        .on(Operation.COMMIT_UPSERT)
        .once()
        .inject(Fault.hold(applied).afterApplying());
    StreamExecutionEnvironment env = batch(2, "restart-strategy.type", "fixed-delay");
    Numbers.upTo(env, 10).sinkTo(sink("d").build(Numbers::partitioned));
    Job job = start(env);

    applied.awaitArrival();
    own.replaceTaskManager();
    applied.release();
    job.awaitEnd();

    assertThat(ids("d")).isEqualTo(range(1, 10));
  }
}
