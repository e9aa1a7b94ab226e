package io.maxcompute.connector.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import java.util.Random;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a cluster of its own, whose reporter keeps the metrics of finished tasks. */
class MetricsTest extends FlinkTest {
  private static InMemoryReporter reporter;
  private static Cluster own;

  @BeforeAll
  static void startCluster() {
    reporter = InMemoryReporter.createWithRetainedMetrics();
    own = new Cluster(4, reporter.addToConfiguration(new Configuration()));
  }

  @AfterAll
  static void stopCluster() {
    own.stop();
  }

  @Override
  protected Cluster cluster() {
    return own;
  }

  @ParameterizedTest
  @CsvSource({"true, Upload, Upload", "false, Writer, Committer"})
  void rowsBytesAndRetriesAreCounted(boolean batch, String writer, String sender) {
    // Enough bytes for a batch task to send a block of its own.
    emulator.generate("t", "", 200_000, id -> List.of(new Random(id).nextLong(), "v"));
    emulator.faults().on(Operation.READ).times(4).inject(Fault.error(429, "FlowExceeded"));
    emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.drop());

    Job job = copy(batch ? batch(1) : checkpointed(1), "1GB");
    job.awaitEnd();

    assertThat(value(job, "origin", "numRecordsIn")).isEqualTo(200_000);
    assertThat(value(job, "origin", "numBytesIn")).isPositive();
    assertThat(value(job, "origin", "pendingRecords")).isZero();
    assertThat(value(job, "origin", "throttledMillis")).isPositive();
    assertThat(value(job, writer, "numRecordsSend")).isEqualTo(200_000);
    assertThat(value(job, sender, "numBytesSend")).isPositive();
    assertThat(value(job, sender, "numRecordsSendErrors")).isZero();
    assertThat(value(job, sender, "currentSendTime")).isPositive();
    assertThat(value(job, sender, "retries")).isOne();
  }

  @Test
  void theBacklogAndAFailedUploadShow() {
    emulator.insert("t", rows(1, 10));
    Gate reading = new Gate();
    emulator.faults().on(Operation.READ).once().inject(Fault.hold(reading));
    emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.error(403, "NoPermission"));

    Job job = copy(checkpointed(1), "40B");
    reading.awaitArrival();
    assertThat(value(job, "origin", "pendingRecords")).isEqualTo(5);
    assertThat(value(job, "origin", "unassignedSplits")).isOne();

    reading.release();
    assertThat(job.awaitFailure()).contains("NoPermission");
    assertThat(value(job, "Committer", "numRecordsSendErrors")).isOne();
  }

  private Job copy(StreamExecutionEnvironment env, String splitSize) {
    emulator.sql("CREATE TABLE ids (id BIGINT)");
    env.fromSource(
            source("t", "scan.split-size", splitSize).columns("id").build(),
            WatermarkStrategy.noWatermarks(),
            "origin")
        .sinkTo(sink("ids").build());
    return start(env);
  }

  private static long value(Job job, String operator, String name) {
    Metric metric =
        reporter.findJobMetricGroups(job.graph().getJobID(), name).stream()
            .filter(found -> found.f1.equals(name))
            .filter(
                found ->
                    found
                        .f0
                        .getAllVariables()
                        .getOrDefault("<operator_name>", "")
                        .contains(operator))
            .map(found -> found.f2)
            .findFirst()
            .orElseThrow();
    return metric instanceof Counter counter
        ? counter.getCount()
        : ((Number) ((Gauge<?>) metric).getValue()).longValue();
  }
}
