package io.maxcompute.connector.it.flink;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobSubmissionResult;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient.JobFinalizationBehavior;

/** Hands jobs to the cluster in this JVM. A REST client for each costs more than a tiny job. */
final class DirectExecutor
    implements PipelineExecutorServiceLoader, PipelineExecutorFactory, PipelineExecutor {

  private final MiniCluster cluster;

  DirectExecutor(MiniCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public CompletableFuture<JobClient> execute(
      Pipeline pipeline, Configuration config, ClassLoader loader) throws Exception {
    // Flink 1 submits a job graph and Flink 2 a stream graph, and this class runs on both lines.
    Optional<Method> old = method(PipelineExecutorUtils.class, "getJobGraph");
    Object job =
        old.isPresent()
            ? old.get().invoke(null, pipeline, config, loader)
            : PipelineExecutorUtils.getStreamGraph(pipeline, config);
    CompletableFuture<?> submitted =
        (CompletableFuture<?>)
            method(MiniCluster.class, "submitJob").orElseThrow().invoke(cluster, job);
    return submitted.thenApply(
        result ->
            new MiniClusterJobClient(
                ((JobSubmissionResult) result).getJobID(),
                cluster,
                loader,
                JobFinalizationBehavior.NOTHING));
  }

  @Override
  public PipelineExecutorFactory getExecutorFactory(Configuration config) {
    return this;
  }

  @Override
  public Stream<String> getExecutorNames() {
    return Stream.of(getName());
  }

  @Override
  public String getName() {
    return "direct";
  }

  @Override
  public boolean isCompatibleWith(Configuration config) {
    return true;
  }

  @Override
  public PipelineExecutor getExecutor(Configuration config) {
    return this;
  }

  private static Optional<Method> method(Class<?> type, String name) {
    return Arrays.stream(type.getMethods()).filter(each -> each.getName().equals(name)).findAny();
  }
}
