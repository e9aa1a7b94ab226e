package io.maxcompute.connector.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Drivers;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

abstract class FlinkScenarios extends ClusterScenarios<FlinkCluster> {
  private final Engine engine;

  FlinkScenarios(Engine engine) {
    this.engine = engine;
  }

  @Override
  FlinkCluster startCluster() throws IOException {
    return new FlinkCluster(Drivers.launcher("cluster-" + engine), engine);
  }

  @Override
  List<DynamicTest> startMoreJobs() {
    Write batch = newWrite(ROWS).holdFirst(Operation.COMMIT_UPLOAD, Fault::afterApplying).append();
    Write stream = newWrite(ROWS).holdFirst(Operation.COMMIT_UPLOAD, Fault::afterApplying);
    stream.start(
        cluster
            .script(stream.options, "INSERT INTO t SELECT id, UUID() FROM src")
            .with("execution.runtime-mode", "streaming")
            .with("execution.checkpointing.interval", "2 s"));
    return List.of(
        dynamicTest(
            "a batch job struck just after its commit doubles nothing",
            batch::assertSucceededWithEveryRowOnce),
        dynamicTest(
            "a stream struck just after a commit doubles nothing",
            stream::assertSucceededWithEveryRowOnce));
  }

  @ParameterizedTest
  @Order(1)
  @CsvSource({"pipeline.force-kryo, true", "pipeline.generic-types, false"})
  void worksWithKryoForcedOrForbidden(String key, String value) throws IOException {
    ClassPathCheck.run(cluster, script -> script.with(key, value));
  }

  @Test
  @Order(4)
  void aSlowWriterGetsNoSpeculativeTwin() {
    Write write = newWrite(ROWS);
    write
        .emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .once()
        .inject(Fault.delay(Duration.ofSeconds(2)));

    write.start(
        cluster
            .write(write.options, "INTO", ROWS)
            .with("execution.batch.speculative.enabled", "true")
            .with("execution.batch.speculative.block-slow-node-duration", "10 ms")
            .with("slow-task-detector.check-interval", "100 ms")
            .with("slow-task-detector.execution-time.baseline-lower-bound", "100 ms")
            .with("slow-task-detector.execution-time.baseline-ratio", "0.5"));

    write.assertSucceededWithEveryRowOnce();
    assertThat(write.emulator.requests(Operation.WRITE_BLOCK))
        .extracting(Request::blockId)
        .containsExactlyInAnyOrder(0L, 4L);
  }
}
