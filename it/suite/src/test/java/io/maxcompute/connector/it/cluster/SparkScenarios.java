package io.maxcompute.connector.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Drivers;
import java.io.IOException;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** With Java serialization; {@link ClassPathIT} has Kryo. */
abstract class SparkScenarios extends ClusterScenarios<SparkCluster> {
  private final Engine engine;

  SparkScenarios(Engine engine) {
    this.engine = engine;
  }

  @Override
  SparkCluster startCluster() throws IOException {
    return new SparkCluster(Drivers.launcher("cluster-" + engine), engine, 2, false);
  }

  @Test
  @Order(4)
  void aSpeculativeAttemptWinsAndTheStragglerSendsNothing() throws IOException {
    cluster.addHost();
    Write write = newWrite(ROWS);

    // The first attempt at task 0 goes on only once Spark kills it.
    write.start(
        cluster.script(
            write.options,
            "INSERT INTO t SELECT hang_once(id), 'v' FROM range(0, " + ROWS + ", 1, 2)"));

    write.assertSucceededWithEveryRowOnce();
    assertThat(write.emulator.requests(Operation.WRITE_BLOCK))
        .filteredOn(request -> request.blockId() == 0)
        .isNotEmpty()
        .allMatch(request -> request.params().containsKey("block_version"));
  }
}
