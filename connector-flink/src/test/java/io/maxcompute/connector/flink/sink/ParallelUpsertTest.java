package io.maxcompute.connector.flink.sink;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several subtasks write one partition of a Delta table, each its own buckets. */
class ParallelUpsertTest extends FlinkTest {
  private static final AtomicBoolean ROWS_DIFFER = new AtomicBoolean();

  @BeforeEach
  void createTable() {
    emulator.limits().noRateLimits();
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='4')");
  }

  @Test
  void aStreamSharesOneSessionThroughAFailoverAndARescale() {
    Feed feed = new Feed();
    StreamExecutionEnvironment env = checkpointed(4, "restart-strategy.type", "fixed-delay");
    feed.stream(env, T).sinkTo(sink("d").build()).uid("sink");
    Job job = start(env);
    feed.send(changes(RowKind.INSERT, 1, 40, "first"));
    job.checkpoint();
    awaitIds("d", range(1, 40));
    assertThat(job.counters("Writer", "numRecordsSend")).hasSize(4).doesNotContain(0L);
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(1);

    // Three subtasks have written to the next session when the last one fails.
    emulator.faults().on(Operation.WRITE_UPSERT).nth(4).inject(Fault.error(403, "NoPermission"));
    feed.send(changes(RowKind.UPDATE_AFTER, 1, 40, "second"));
    feed.send(changes(RowKind.DELETE, 1, 10, "second"));
    assertThat(job.checkpointFails()).isTrue();
    Cluster.await("the restart", () -> job.graph().getStatusTimestamp(JobStatus.RESTARTING) > 0);
    job.awaitRunning();
    feed.awaitEmitted();
    String savepoint = job.stopWithSavepoint(directory);
    assertThat(ids("d")).isEqualTo(range(11, 40));
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(3);

    env = restored(3, savepoint);
    feed.stream(env, T).sinkTo(sink("d").build()).uid("sink");
    Job rescaled = start(env);
    feed.send(changes(RowKind.UPDATE_AFTER, 21, 40, "third"));
    feed.send(changes(RowKind.DELETE, 11, 30, "third"));
    rescaled.stopWithSavepoint(directory);
    assertThat(emulator.rows("d"))
        .containsExactlyInAnyOrderElementsOf(
            range(31, 40).stream().map(id -> row(id, "third")).toList());
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(4);
  }

  @Test
  void aBatchRunsOnlyTheFailedSubtaskAgainAndCommitsOnce() {
    emulator.faults().on(Operation.WRITE_UPSERT).nth(2).inject(Fault.error(403, "NoPermission"));
    StreamExecutionEnvironment env = batch(2, "restart-strategy.type", "fixed-delay");
    env.fromSequence(0, 119)
        .setParallelism(1)
        .sinkTo(sink("d").build(n -> Feed.of(RowKind.INSERT, n % 40, "v" + n / 40)));
    Job job = start(env);
    job.awaitEnd();

    assertThat(emulator.rows("d"))
        .containsExactlyInAnyOrderElementsOf(
            range(0, 39).stream().map(id -> row(id, "v2")).toList());
    assertThat(job.graph().getAllExecutionVertices())
        .filteredOn(task -> task.getTaskNameWithSubtaskIndex().contains("Writer"))
        .allMatch(task -> task.getCurrentExecutionAttempt().getIOMetrics().getNumRecordsIn() > 0)
        .extracting(task -> task.getCurrentExecutionAttempt().getAttemptNumber())
        .containsExactlyInAnyOrder(0, 1);
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(1);
    assertThat(emulator.requests(Operation.COMMIT_UPSERT)).hasSize(1);
  }

  /** In streaming mode all subtasks run again, and in batch mode only the one that failed. */
  @ParameterizedTest
  @ValueSource(strings = {"batch", "streaming"})
  @ResourceLock("ROWS_DIFFER")
  void theRowsOfAFailedAttemptAreNeverPublished(String mode) {
    ROWS_DIFFER.set(false);
    emulator
        .faults()
        .on(Operation.WRITE_UPSERT)
        .nth(4)
        .inject(Fault.run(() -> ROWS_DIFFER.set(true)));
    emulator.faults().on(Operation.WRITE_UPSERT).nth(4).inject(Fault.error(403, "NoPermission"));
    StreamExecutionEnvironment env =
        batch(2, "execution.runtime-mode", mode, "restart-strategy.type", "fixed-delay");
    Numbers.upTo(env, 40)
        .sinkTo(sink("d").build(id -> Numbers.plain(ROWS_DIFFER.get() ? 100 + id : id)));
    Job job = start(env);

    if (mode.equals("batch")) {
      assertThat(job.awaitFailure())
          .contains("SuppressRestartsException", "got other rows", "Nothing was published");
      assertThat(ids("d")).isEmpty();
    } else {
      job.awaitEnd();
      assertThat(ids("d")).isEqualTo(range(101, 140));
    }
  }

  private static List<RowData> changes(RowKind kind, long first, long last, String value) {
    return range(first, last).stream().map(id -> Feed.of(kind, id, value)).toList();
  }
}
