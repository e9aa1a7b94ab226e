package io.maxcompute.connector.flink;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;

/** A running job. */
public final class Job {
  private final Cluster cluster;
  private final JobClient client;

  Job(Cluster cluster, JobClient client) {
    this.cluster = cluster;
    this.client = client;
  }

  public void awaitEnd() {
    Cluster.call(() -> client.getJobExecutionResult().get());
  }

  /** Waits for the job to fail, and returns every message of the failure. */
  public String awaitFailure() {
    return FlinkTest.failure(this::awaitEnd);
  }

  public void awaitRunning() {
    Cluster.await(
        "all tasks to run",
        () -> {
          AccessExecutionGraph graph = graph();
          if (graph.getState().isGloballyTerminalState()) {
            awaitEnd();
          }
          boolean running = graph.getState() == JobStatus.RUNNING;
          for (AccessExecutionVertex task : graph.getAllExecutionVertices()) {
            running &=
                task.getExecutionState() == ExecutionState.RUNNING
                    || task.getExecutionState() == ExecutionState.FINISHED;
          }
          return running;
        });
  }

  public AccessExecutionGraph graph() {
    return Cluster.call(() -> cluster.flink().getExecutionGraph(client.getJobID()).get());
  }

  /** Completes with the checkpoint's path. */
  public CompletableFuture<String> startCheckpoint() {
    awaitRunning();
    return cluster.flink().triggerCheckpoint(client.getJobID());
  }

  public String checkpoint() {
    return startCheckpoint().join();
  }

  /** Also true when the job is not running. */
  public boolean checkpointFails() {
    return cluster
        .flink()
        .triggerCheckpoint(client.getJobID())
        .handle((path, failure) -> failure != null)
        .join();
  }

  public String savepoint(Path directory) {
    awaitRunning();
    return client
        .triggerSavepoint(directory.toUri().toString(), SavepointFormatType.CANONICAL)
        .join();
  }

  public String stopWithSavepoint(Path directory) {
    awaitRunning();
    return client
        .stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
        .join();
  }

  /** Ends the input, as {@code flink stop --drain} does. */
  public void drain(Path directory) {
    awaitRunning();
    client
        .stopWithSavepoint(true, directory.toUri().toString(), SavepointFormatType.CANONICAL)
        .join();
  }

  /** The rows that the job's sources have emitted since it last started. */
  public long rowsRead() {
    return counters("Source", "numRecordsIn").stream().mapToLong(Long::longValue).sum();
  }

  /** A counter in each running subtask of the operators that have this word in their names. */
  public List<Long> counters(String operator, String name) {
    return cluster.metrics().findJobMetricGroups(client.getJobID(), name).stream()
        .filter(
            found ->
                found.f1.equals(name)
                    && found
                        .f0
                        .getAllVariables()
                        .getOrDefault("<operator_name>", "")
                        .contains(operator))
        .map(found -> ((Counter) found.f2).getCount())
        .toList();
  }

  public void cancel() {
    if (!isOver()) {
      client.cancel().exceptionally(endedMeanwhile -> null).join();
      Cluster.await("the job to end", this::isOver);
    }
  }

  private boolean isOver() {
    return client.getJobStatus().join().isGloballyTerminalState();
  }

  /** The sum of a gauge over the running tasks and coordinators that have it. */
  public long gauge(String name) {
    return cluster.metrics().findJobMetricGroups(client.getJobID(), name).stream()
        .filter(found -> found.f1.equals(name))
        .mapToLong(found -> ((Number) ((Gauge<?>) found.f2).getValue()).longValue())
        .sum();
  }
}
