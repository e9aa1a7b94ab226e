package io.maxcompute.connector.flink.sink;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** A write that meets trouble at its commit says no more than is known. */
class OutcomeTest extends FlinkTest {
  private static final String DELTA =
      "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')";

  @Test
  void aRestartedUpsertNeverSaysThatNothingWasPublished() {
    emulator.sql(DELTA);
    emulator.faults().on(Operation.COMMIT_UPSERT).skip(1).inject(Fault.error(403, "NoPermission"));
    // Without checkpoints a stream restarts whole, so its writers open new sessions.
    StreamExecutionEnvironment env =
        cluster()
            .environment(
                2,
                "restart-strategy.type",
                "fixed-delay",
                "restart-strategy.fixed-delay.attempts",
                "1");
    Numbers.upTo(env, 2).sinkTo(sink("d").build(Numbers::partitioned));

    assertThat(start(env).awaitFailure())
        .contains("outcome unknown", "NoPermission")
        .doesNotContain("Nothing was published");
    assertThat(emulator.count("d")).isOne();
  }

  @Test
  void aRestartedAppendThatCannotSeeItsSessionNeverSaysThatNothingWasPublished() {
    emulator
        .faults()
        .on(Operation.GET_UPLOAD)
        .when(status -> emulator.count("t") > 0)
        .inject(Fault.error(403, "NoPermission"));
    emulator.faults().on(Operation.COMMIT_UPLOAD).inject(Fault.drop().afterApplying());
    StreamExecutionEnvironment env =
        batch(
            1,
            "restart-strategy.type",
            "fixed-delay",
            "restart-strategy.fixed-delay.attempts",
            "1");
    Numbers.upTo(env, 2).sinkTo(sink("t").build(Numbers::plain));

    assertThat(start(env).awaitFailure())
        .contains("outcome unknown")
        .doesNotContain("Nothing was published");
    assertThat(ids("t")).containsExactly(1L, 2L);
  }

  @Test
  void aFailedSinkSpeaksOnlyOfItsOwnTable() {
    emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .table("p")
        .inject(Fault.run(() -> Cluster.await("the other sink", () -> emulator.count("t") == 1)));
    emulator
        .faults()
        .on(Operation.COMMIT_UPLOAD)
        .table("p")
        .inject(Fault.error(403, "NoPermission"));

    String failure =
        start(
                sql(),
                "EXECUTE STATEMENT SET BEGIN INSERT INTO t VALUES (1, 'x');"
                    + " INSERT INTO p PARTITION (ds = 'a') VALUES (2, 'y'); END")
            .awaitFailure();

    assertThat(failure)
        .contains("Nothing was published to demo.p by this write")
        .doesNotContain("Nothing was published.");
    assertThat(ids("t")).containsExactly(1L);
  }

  @Test
  void cancellingAJobStopsItsQueuedInsert() {
    Gate queued = new Gate();
    emulator
        .faults()
        .on(Operation.SUBMIT_SQL)
        .sql("INSERT")
        .inject(Fault.hold(queued).whileSqlRuns());
    Job job = start(sql(), "INSERT INTO p VALUES (1, 'x', 'a'), (2, 'y', 'b')");
    queued.awaitArrival();

    job.cancel();
    Cluster.await("the stop", () -> !emulator.requests(Operation.STOP_INSTANCE).isEmpty());
    Cluster.await("the staging table to go", () -> emulator.tables().size() == 2);
    queued.release();

    assertThat(query(sql(), "SELECT COUNT(*) FROM p")).containsExactly("0");
  }

  @Test
  void twoOverwritesAtOnceEachReplaceOnlyTheirOwnPartitions() {
    List.of("a", "b", "c").forEach(ds -> emulator.insert("p", "ds=" + ds, rows(1, 1)));
    Gate uploads = new Gate();
    emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.hold(uploads));
    Job first = start(sql(batch(1)), "INSERT OVERWRITE p VALUES (2, 'x', 'a')");
    Job second = start(sql(batch(1)), "INSERT OVERWRITE p VALUES (3, 'y', 'b')");

    uploads.awaitArrivals(2);
    uploads.release();
    first.awaitEnd();
    second.awaitEnd();

    assertThat(emulator.rows("p"))
        .containsExactlyInAnyOrder(row(2L, "x", "a"), row(3L, "y", "b"), row(1L, "v1", "c"));
  }
}
