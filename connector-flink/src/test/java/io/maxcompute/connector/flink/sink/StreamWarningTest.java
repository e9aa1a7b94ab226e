package io.maxcompute.connector.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.event.Level;

/** Alone, because it changes the logging configuration. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class StreamWarningTest extends FlinkTest {
  @RegisterExtension
  final LoggerAuditingExtension log = new LoggerAuditingExtension(CommitMode.class, Level.WARN);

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
