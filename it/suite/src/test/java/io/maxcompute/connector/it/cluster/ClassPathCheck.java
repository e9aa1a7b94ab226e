package io.maxcompute.connector.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.it.driver.Script;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** One row's round trip, on a cluster that has only the released jar added. */
final class ClassPathCheck {
  private ClassPathCheck() {}

  static void run(Cluster cluster, UnaryOperator<Script> settings) throws IOException {
    try (Write write = new Write(cluster, 1)) {
      String mark = UUID.randomUUID().toString();
      write
          .emulator
          .faults()
          .on(Operation.READ)
          .once()
          .inject(Fault.error(503, "ServiceUnavailable", mark));
      String insert =
          "INSERT OVERWRITE t SELECT id, class_source('com.google.protobuf.Message') FROM src";
      cluster.driver().execute(settings.apply(cluster.script(write.options, insert)));
      List<List<Object>> rows =
          cluster.driver().query(settings.apply(cluster.script(write.options, "SELECT * FROM t")));

      assertThat(rows).hasSize(1).isEqualTo(write.emulator.rows("t"));
      // Flink ships a job's jars to its workers as blobs.
      assertThat((String) rows.get(0).get(1))
          .containsPattern("job-jars/protobuf-java.jar|/blob_p-");
      assertThat(cluster.workerLogs())
          .containsPattern("WARN io\\.maxcompute\\..*Trying again.*" + mark);
    }
  }
}
