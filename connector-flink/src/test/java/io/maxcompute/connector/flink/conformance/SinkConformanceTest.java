package io.maxcompute.connector.flink.conformance;

import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.sink.MaxComputeSink;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemDataReader;
import org.apache.flink.connector.testframe.external.sink.DataStreamSinkV2ExternalContext;
import org.apache.flink.connector.testframe.external.sink.TestingSinkSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SinkTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Flink's own cases for a sink. */
@Execution(ExecutionMode.SAME_THREAD)
class SinkConformanceTest extends SinkTestSuiteBase<String> {

  @TestEnv final Suites.Environment flink = new Suites.Environment(Cluster::shared);

  @TestSemantics final CheckpointingMode[] semantics = {CheckpointingMode.EXACTLY_ONCE};

  @TestContext final ExternalContextFactory<Appends> context = name -> new Appends();

  static final class Appends extends Suites.TableContext
      implements DataStreamSinkV2ExternalContext<String> {
    @Override
    public Sink<String> createSink(TestingSinkSettings settings) {
      return MaxComputeSink.builder()
          .options(emulator.options())
          .table("t")
          .option("partition", "ds=a")
          .build(value -> GenericRowData.of(StringData.fromString(value)));
    }

    @Override
    public ExternalSystemDataReader<String> createSinkDataReader(TestingSinkSettings settings) {
      return new ExternalSystemDataReader<>() {
        private int polled;

        @Override
        public List<String> poll(Duration timeout) {
          List<String> fresh =
              emulator.rows("t").stream()
                  .skip(polled)
                  .map(values -> (String) values.get(0))
                  .toList();
          polled += fresh.size();
          return fresh;
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public List<String> generateTestData(TestingSinkSettings settings, long seed) {
      return values("row", seed);
    }
  }
}
