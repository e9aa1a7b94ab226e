package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.http.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/**
 * A Spark job that does nothing until it is closed, so that a user has something to cancel. Its
 * task asks the driver when to end, because Spark logs a warning for each task that it kills.
 */
final class IdleJob implements AutoCloseable {
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(200);

  /** After that the task is taken to be waiting for a core. */
  private static final Duration TIME_TO_END = Duration.ofSeconds(1);

  private static final byte[] NOTHING = {};

  private final SparkContext context;
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final CompletableFuture<Void> over;
  private volatile @Nullable JavaFutureAction<Void> running;

  /** It starts only if it is still open after the delay. */
  IdleJob(SparkContext context, Duration delay) {
    this.context = context;
    // A new thread inherits the caller's job group and tags.
    over =
        CompletableFuture.runAsync(
            () -> run(delay), work -> Threads.daemon("idle-job", work).start());
  }

  boolean wasCancelled() {
    JavaFutureAction<Void> job = running;
    return job != null && job.isDone();
  }

  /** Waits for the job, which would otherwise fail noisily if the application ended next. */
  @Override
  public void close() {
    closed.complete(true);
    over.exceptionally(stopped -> null).join();
  }

  private void run(Duration delay) {
    if (closed.copy().completeOnTimeout(false, delay.toMillis(), TimeUnit.MILLISECONDS).join()) {
      return;
    }
    DriverEndpoint endpoint =
        new DriverEndpoint(request -> closed.isDone() ? Optional.of(NOTHING) : Optional.empty());
    String name = endpoint.open();
    try {
      context.setJobDescription("Waiting for MaxCompute");
      JavaFutureAction<Void> job =
          JavaSparkContext.fromSparkContext(context)
              .parallelize(List.of(0), 1)
              .foreachAsync(unused -> idle(name));
      running = job;
      closed.join();
      awaitOrCancel(job);
    } finally {
      endpoint.close();
    }
  }

  private static void awaitOrCancel(JavaFutureAction<Void> job) {
    try {
      job.get(TIME_TO_END.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      job.cancel(true);
    }
  }

  private static void idle(String endpoint) {
    long start = System.nanoTime();
    // The driver waits for this task, so a pause is at most a tenth of the time so far.
    DriverEndpoint.ask(
        SparkEnv.get(), endpoint, NOTHING, () -> pause((System.nanoTime() - start) / 10));
  }

  private static void pause(long nanos) {
    LockSupport.parkNanos(Math.min(nanos, LONGEST_PAUSE.toNanos()));
    if (TaskContext.get().isInterrupted()) {
      throw new TaskKilledException();
    }
  }
}
