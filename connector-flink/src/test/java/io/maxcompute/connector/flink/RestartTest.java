package io.maxcompute.connector.flink;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With checkpoints on, Flink's default strategy restarts without end. These jobs must end. */
class RestartTest extends FlinkTest {
  private static final String FOLLOW = "/*+ OPTIONS('scan.discovery-interval' = '50ms') */";

  private final Feed feed = new Feed();

  private StreamExecutionEnvironment stream(String... settings) {
    return checkpointed(
        2,
        Stream.concat(Stream.of("restart-strategy.type", Cluster.UNSET), Stream.of(settings))
            .toArray(String[]::new));
  }

  private static String ending(Job job) {
    Cluster.await(
        "the job to end or restart",
        () ->
            job.graph().getState().isGloballyTerminalState()
                || job.graph().getStatusTimestamp(JobStatus.RESTARTING) > 0);
    assertThat(job.graph().getStatusTimestamp(JobStatus.RESTARTING)).as("a restart").isZero();
    return job.awaitFailure();
  }

  @Test
  void aPassingFailureIsStillRestarted() {
    emulator.insert("p", "ds=a", rows(1, 2));
    emulator.faults().on(Operation.READ).once().inject(Fault.error(403, "NoPermission"));

    Job job = start(sql(stream()), "INSERT INTO t SELECT id, v FROM p");

    job.awaitEnd();
    assertThat(job.graph().getStatusTimestamp(JobStatus.RESTARTING)).isPositive();
    assertThat(ids("t")).containsExactly(1L, 2L);
  }

  @Test
  void unknownSessionsAreAllNamedInOneError() {
    emulator.faults().on(Operation.COMMIT_UPLOAD).inject(Fault.stall());
    StreamExecutionEnvironment first = stream();
    feed.stream(first, P).sinkTo(sink("p").build()).uid("sink");
    Job job = start(first);
    feed.insert(1L, "v1", "a");
    feed.insert(2L, "v2", "b");
    String checkpoint = job.checkpoint();
    job.cancel();
    emulator.faults().clear();
    emulator.clock().advance(Duration.ofHours(25));

    StreamExecutionEnvironment second = stream("execution.state-recovery.path", checkpoint);
    feed.stream(second, P).sinkTo(sink("p").build()).uid("sink");

    assertThat(ending(start(second))).contains("ds=a", "ds=b", "sink.unknown-session=skip");
  }

  @ParameterizedTest
  @ValueSource(strings = {"p", "d"})
  void aChangeOfAPartitionThatWasRead(String table) {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.insert(table, "ds=a", rows(1, 1));
    emulator.clock().advance(Duration.ofMinutes(10));
    Job job =
        start(sql(stream()), "INSERT INTO t SELECT id, v FROM %s %s".formatted(table, FOLLOW));
    Cluster.await("the read", () -> !emulator.requests(Operation.READ).isEmpty());

    emulator.insert(table, "ds=a", List.of(row(1, "changed")));
    emulator.clock().advance(Duration.ofMinutes(1));

    assertThat(ending(job)).contains("ds=a", "scan.late-rows");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "INSERT INTO p SELECT id, v, CAST(NULL AS STRING) FROM t | partition column ds",
        "INSERT INTO loose SELECT id, 'too long' FROM t | column v",
        "INSERT INTO t SELECT id, v FROM strict | NULL in column v",
        "INSERT INTO t SELECT e.id, d.v FROM (SELECT id, PROCTIME() AS now FROM t) e JOIN strict FOR SYSTEM_TIME AS OF e.now d ON e.id = d.id | NULL in column v"
      })
  void aBadValue(String insert, String expected) {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v VARCHAR(3), PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("t", List.of(row(1, null)));
    TableEnvironment tables = sql(stream());
    run(tables, "CREATE TEMPORARY TABLE loose (id BIGINT, v STRING)" + connector("table", "d"));
    run(
        tables,
        "CREATE TEMPORARY TABLE strict (id BIGINT, v STRING NOT NULL)" + connector("table", "t"));

    assertThat(ending(start(tables, insert))).contains(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "p"})
  void aChangedSchemaOnEitherSide(String changed) {
    Job job = start(sql(stream()), "INSERT INTO t SELECT id, v FROM p " + FOLLOW);
    job.awaitRunning();
    Gate listing = new Gate();
    emulator.faults().on(Operation.LIST_PARTITIONS).once().inject(Fault.hold(listing));
    listing.awaitArrival();

    emulator.sql(
        "DROP TABLE %1$s; CREATE TABLE %1$s (id BIGINT, v BIGINT)".formatted(changed)
            + (changed.equals("p") ? " PARTITIONED BY (ds STRING)" : ""));
    emulator.insert("p", "ds=a", List.of(row(1, null)));
    emulator.clock().advance(Duration.ofMinutes(10));
    listing.release();
    Cluster.await(
        "a checkpoint to meet the change",
        () -> job.graph().getState() != JobStatus.RUNNING || job.checkpointFails());

    assertThat(ending(job)).contains("demo." + changed, "schema");
  }

  @Test
  void anExpiredDownloadSession() {
    emulator.insert("p", "ds=a", rows(1, 2));
    emulator
        .faults()
        .on(Operation.READ)
        .once()
        .inject(Fault.run(() -> emulator.clock().advance(Duration.ofHours(25))));

    assertThat(ending(start(sql(stream()), "INSERT INTO t SELECT id, v FROM p")))
        .contains("expired");
  }
}
