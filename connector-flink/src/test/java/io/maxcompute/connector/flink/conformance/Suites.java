package io.maxcompute.connector.flink.conformance;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.flink.Cluster;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.connector.testframe.environment.ClusterControllable;
import org.apache.flink.connector.testframe.environment.TestEnvironment;
import org.apache.flink.connector.testframe.environment.TestEnvironmentSettings;
import org.apache.flink.connector.testframe.external.ExternalContext;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;

/** What Flink's two conformance suites need of a cluster and of the service. */
final class Suites {
  private Suites() {}

  /** A table {@code t(v STRING)} by {@code ds}, in an emulator of its own. */
  abstract static class TableContext implements ExternalContext, ResultTypeQueryable<String> {
    final Emulator emulator = Emulator.start();

    TableContext() {
      // The suites take a checkpoint every 50 ms.
      emulator.limits().noRateLimits();
      emulator.sql("CREATE TABLE t (v STRING) PARTITIONED BY (ds STRING)");
    }

    static List<String> values(String prefix, long seed) {
      Random random = new Random(seed);
      return IntStream.range(0, 50 + random.nextInt(50))
          .mapToObj(i -> prefix + "-" + i + "-" + random.nextLong())
          .toList();
    }

    @Override
    public List<URL> getConnectorJarPaths() {
      return List.of();
    }

    @Override
    public TypeInformation<String> getProducedType() {
      return Types.STRING;
    }

    @Override
    public void close() {
      emulator.close();
    }
  }

  static final class Environment implements TestEnvironment, ClusterControllable {
    private final Supplier<Cluster> start;
    private final String[] settings;
    private Cluster cluster;
    private Path savepoints;

    Environment(Supplier<Cluster> start, String... settings) {
      this.start = start;
      this.settings = settings;
    }

    @Override
    public void startUp() throws IOException {
      cluster = start.get();
      savepoints = Files.createTempDirectory("savepoints");
    }

    @Override
    public void tearDown() throws IOException {
      if (cluster != Cluster.shared()) {
        cluster.stop();
      }
      FileUtils.deleteDirectory(savepoints.toFile());
    }

    @Override
    public StreamExecutionEnvironment createExecutionEnvironment(TestEnvironmentSettings options) {
      List<String> all = new ArrayList<>(List.of(settings));
      if (options.getSavepointRestorePath() != null) {
        all.addAll(List.of("execution.state-recovery.path", options.getSavepointRestorePath()));
      }
      return cluster.environment(2, all.toArray(String[]::new));
    }

    @Override
    public TestEnvironment.Endpoint getRestEndpoint() {
      URI address = cluster.flink().getRestAddress().join();
      return new TestEnvironment.Endpoint(address.getHost(), address.getPort());
    }

    @Override
    public String getCheckpointUri() {
      return savepoints.toUri().toString();
    }

    @Override
    public void triggerTaskManagerFailover(JobClient job, Runnable afterFailure) {
      cluster.replaceTaskManager();
      afterFailure.run();
    }

    @Override
    public void triggerJobManagerFailover(JobClient job, Runnable afterFailure) {
      throw new UnsupportedOperationException("No case of the suites uses this");
    }

    @Override
    public void isolateNetwork(JobClient job, Runnable afterFailure) {
      throw new UnsupportedOperationException("No case of the suites uses this");
    }
  }
}
