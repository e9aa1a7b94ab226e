package io.maxcompute.connector.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.read.LatePartitions;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.event.Level;

/** Alone, because it changes the logging configuration. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class StreamWarningTest extends FlinkTest {
  @RegisterExtension
  final LoggerAuditingExtension log = new LoggerAuditingExtension(CommitMode.class, Level.WARN);

  @RegisterExtension
  final LoggerAuditingExtension late =
      new LoggerAuditingExtension(LatePartitions.class, Level.WARN);

  @Test
  void aRegionThatComesAfterTheWatermarkIsNamed() {
    emulator.sql(
        "CREATE TABLE events (ts TIMESTAMP_NTZ) PARTITIONED BY (region STRING, ds STRING)");
    addEvent("region=eu,ds=20260101", 1);
    addEvent("region=eu,ds=20260102", 2);
    TableEnvironment tables = sql(checkpointed(1));
    run(
        tables,
        "CREATE TEMPORARY TABLE e (ts TIMESTAMP(3), WATERMARK FOR ts AS ts)"
            + connector("table", "events", "scan.discovery-interval", "50ms"));
    Job job =
        start(
            tables,
            "INSERT INTO t SELECT COUNT(*), 'v' FROM TABLE(TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end");
    Cluster.await(
        "the first day",
        () -> {
          job.checkpoint();
          return emulator.count("t") == 1;
        });
    assertThat(late.getMessages()).isEmpty();

    addEvent("region=us,ds=20260101", 1);

    Cluster.await("the warning", () -> !late.getMessages().isEmpty());
    assertThat(late.getMessages()).singleElement().asString().contains("region=us,ds=20260101");
  }

  private void addEvent(String partition, int day) {
    emulator.insert("events", partition, List.of(List.of(LocalDateTime.of(2026, 1, day, 12, 0))));
    emulator.clock().advance(Duration.ofMinutes(10));
  }

  @ParameterizedTest
  @CsvSource({"NO_EXTERNALIZED_CHECKPOINTS, 1", "RETAIN_ON_CANCELLATION, 0"})
  void aStreamThatWouldLoseItsCheckpointsIsTold(String retention, int warnings) {
    StreamExecutionEnvironment env =
        checkpointed(1, "execution.checkpointing.externalized-checkpoint-retention", retention);
    new Feed().stream(env, T).sinkTo(sink("t").build());

    env.getStreamGraph();

    assertThat(log.getMessages())
        .hasSize(warnings)
        .allMatch(text -> text.contains("deletes this job's checkpoints"));
  }

  @Test
  void aProgramWithoutCheckpointsIsToldAndPublishesWhenItIsStopped() {
    StreamExecutionEnvironment env = cluster().environment(1);
    Feed feed = new Feed();
    feed.stream(env, T).sinkTo(sink("t").build());
    Job job = start(env);
    feed.insert(1L, "v1");
    assertThat(log.getMessages())
        .singleElement()
        .asString()
        .contains("demo.t", "checkpoints are off", "execution.checkpointing.interval");

    job.stopWithSavepoint(directory);
    assertThat(ids("t")).containsExactly(1L);
  }
}
