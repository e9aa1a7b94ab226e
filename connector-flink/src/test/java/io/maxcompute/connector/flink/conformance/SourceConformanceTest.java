package io.maxcompute.connector.flink.conformance;

import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.source.MaxComputeSource;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.external.ExternalSystemSplitDataWriter;
import org.apache.flink.connector.testframe.external.source.DataStreamSourceExternalContext;
import org.apache.flink.connector.testframe.external.source.TestingSourceSettings;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SourceTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Flink's own cases for a source. One of them ends the TaskManager, so they share no cluster. */
@Execution(ExecutionMode.SAME_THREAD)
class SourceConformanceTest extends SourceTestSuiteBase<String> {
  @TestEnv
  final Suites.Environment flink =
      new Suites.Environment(() -> new Cluster(6), "restart-strategy.type", "fixed-delay");

  @TestSemantics final CheckpointingMode[] semantics = {CheckpointingMode.EXACTLY_ONCE};

  @TestContext final ExternalContextFactory<Partitions> context = name -> new Partitions();

  /** Each batch of the suite's records becomes a partition with a done marker. */
  static final class Partitions extends Suites.TableContext
      implements DataStreamSourceExternalContext<String> {
    private int written;

    @Override
    public Source<String, ?, ?> createSource(TestingSourceSettings settings) {
      MaxComputeSource.Builder source =
          MaxComputeSource.builder().options(emulator.options()).table("t").columns("v");
      if (settings.getBoundedness() == Boundedness.CONTINUOUS_UNBOUNDED) {
        source.option("scan.discovery-interval", "50ms").option("scan.partition-ready", "marker");
      }
      return source.build(values -> values.getString(0).toString(), Types.STRING);
    }

    @Override
    public ExternalSystemSplitDataWriter<String> createSourceSplitDataWriter(
        TestingSourceSettings settings) {
      return new ExternalSystemSplitDataWriter<>() {
        @Override
        public void writeRecords(List<String> records) {
          String partition = "ds=" + written++;
          emulator.insert("t", partition, records.stream().map(List::of).toList());
          emulator.addPartitions("t", List.of(partition + ".done"));
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public List<String> generateTestData(TestingSourceSettings settings, int split, long seed) {
      return values("split" + split, seed);
    }
  }
}
