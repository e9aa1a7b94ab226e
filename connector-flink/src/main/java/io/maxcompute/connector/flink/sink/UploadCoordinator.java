package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.flink.Restarts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;

/**
 * Remembers, on the JobManager and through every restart of a task, what makes a batch write safe
 * to repeat: its handle, and the first complete set of results.
 *
 * <p>A commit may begin as soon as that set exists. A task that runs again after that, because a
 * TaskManager was lost with its output, therefore uploads nothing and repeats its earlier result.
 * The committer always sees the same sessions and blocks, and committing those again changes
 * nothing.
 */
final class UploadCoordinator implements OperatorCoordinator {
  /** The rows that results may carry in all. The JobManager and the committer each hold them. */
  private static final long RESULT_BYTES = 32 << 20;

  private final SinkSpec sink;
  private final OperatorCoordinator.Context context;
  private final Map<Integer, OperatorCoordinator.SubtaskGateway> attempts = new HashMap<>();
  private final Map<Integer, TaskResult> results = new HashMap<>();
  private @Nullable Thread beginning;
  private @Nullable WriteHandle handle;
  private boolean settled;
  private boolean closed;

  UploadCoordinator(SinkSpec sink, OperatorCoordinator.Context context) {
    this.sink = sink;
    this.context = context;
  }

  @Override
  public synchronized void executionAttemptReady(
      int task, int attempt, OperatorCoordinator.SubtaskGateway gateway) {
    attempts.put(task, gateway);
    if (handle != null) {
      announce(handle, task, gateway);
    } else if (beginning == null && !closed) {
      // The coordinator's own thread is the JobManager's, and must not wait for the service.
      int tasks = context.currentParallelism();
      beginning = Threads.daemon("begin-write", () -> begin(tasks));
      beginning.setContextClassLoader(context.getUserCodeClassloader());
      beginning.start();
    }
  }

  @Override
  public synchronized void handleEventFromOperator(int task, int attempt, OperatorEvent event) {
    OperatorCoordinator.SubtaskGateway gateway = attempts.get(task);
    if (gateway != null && gateway.getExecution().getAttemptNumber() == attempt) {
      results.put(task, ((UploadEvents.Uploaded) event).result());
      settled = results.size() == context.currentParallelism();
      gateway.sendEvent(new UploadEvents.Recorded());
    }
  }

  @Override
  public synchronized void executionAttemptFailed(
      int task, int attempt, @Nullable Throwable reason) {
    attempts.remove(task);
  }

  /** The next attempt may see other rows, so this one's result must not meet newer ones. */
  @Override
  public synchronized void subtaskReset(int task, long checkpointId) {
    attempts.remove(task);
    if (!settled) {
      results.remove(task);
    }
  }

  @Override
  public synchronized void resetToCheckpoint(long checkpointId, byte @Nullable [] state) {
    attempts.clear();
    if (!settled) {
      results.clear();
    }
  }

  /** The rows so far are only in local spools, so a job restored from here would lose them. */
  @Override
  public void checkpointCoordinator(long checkpointId, CompletableFuture<byte[]> result) {
    result.completeExceptionally(
        new MaxComputeException(
            "Cannot take a savepoint of the write to "
                + sink
                + ": it publishes once, at the end of its input. Run it with execution.checkpointing.interval set."));
  }

  /** The job has ended. This waits, because the job's classes are unloaded soon after. */
  @Override
  public void close() throws InterruptedException {
    Thread unfinished;
    synchronized (this) {
      closed = true;
      unfinished = beginning;
    }
    if (unfinished != null) {
      unfinished.interrupt();
      unfinished.join();
    }
    if (handle != null) {
      batchWrite().abort(handle, List.copyOf(results.values()));
    }
  }

  @Override
  public void start() {}

  @Override
  public void notifyCheckpointComplete(long checkpointId) {}

  private void begin(int tasks) {
    try {
      begun(batchWrite().begin(tasks, RESULT_BYTES));
    } catch (RuntimeException | Error e) {
      if (begun(null)) {
        context.failJob(
            e instanceof RuntimeException failure ? Restarts.endIfPermanent(failure) : e);
      }
    }
  }

  /** Returns whether the job is still running. */
  private synchronized boolean begun(@Nullable WriteHandle opened) {
    handle = opened;
    beginning = null;
    if (opened != null && !closed) {
      attempts.forEach((task, gateway) -> announce(opened, task, gateway));
    }
    return !closed;
  }

  private void announce(WriteHandle begun, int task, OperatorCoordinator.SubtaskGateway gateway) {
    gateway.sendEvent(
        new UploadEvents.Begun(
            begun, sink.settings().routes(), settled ? results.get(task) : null));
  }

  private BatchWrite batchWrite() {
    return new BatchWrite(MaxCompute.connect(sink.settings()), sink.spec());
  }
}
