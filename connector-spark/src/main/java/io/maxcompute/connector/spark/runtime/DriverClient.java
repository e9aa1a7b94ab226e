package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A client for the driver. Spark can cancel only jobs, and there is none while the driver waits for
 * MaxCompute, so a long wait runs an idle job in the caller's job group and ends if that does.
 */
public final class DriverClient {
  private static final Duration LONG_WAIT = Duration.ofSeconds(2);

  private final SparkContext context = SparkSession.active().sparkContext();
  private final MaxCompute service;
  private volatile @Nullable IdleJob idleJob;

  public DriverClient(Settings settings) {
    service = MaxCompute.connect(settings, this::isCancelled);
  }

  public MaxCompute service() {
    return service;
  }

  /** Runs work that uses {@link #service}, so that cancelling the caller's jobs ends it. */
  public <T> T cancellably(Supplier<T> work) {
    return cancellably(LONG_WAIT, work);
  }

  /**
   * For work that publishes rows. Spark forgets a cancellation that finds no job, so the idle job
   * starts at once if SQL is to run.
   */
  public void publish(boolean throughSql, Runnable work) {
    cancellably(
        throughSql ? Duration.ZERO : LONG_WAIT,
        () -> {
          work.run();
          return true;
        });
  }

  /** For SQL that changes something, where no cancellation may go unnoticed. */
  public <T> T cancellablyAtOnce(Supplier<T> work) {
    return cancellably(Duration.ZERO, work);
  }

  private synchronized <T> T cancellably(Duration delay, Supplier<T> work) {
    IdleJob job = new IdleJob(delay);
    idleJob = job;
    // A new thread inherits the caller's job group and tags.
    Thread starter = new Thread(job, "maxcompute-idle-job");
    starter.setDaemon(true);
    starter.start();
    try {
      return work.get();
    } finally {
      idleJob = null;
      job.workDone.complete(true);
    }
  }

  private boolean isCancelled() {
    IdleJob job = idleJob;
    return context.isStopped() || (job != null && job.hasEnded());
  }

  private final class IdleJob implements Runnable {
    private final CompletableFuture<Boolean> workDone = new CompletableFuture<>();
    private final Duration delay;
    private volatile @Nullable JavaFutureAction<Void> running;

    IdleJob(Duration delay) {
      this.delay = delay;
    }

    @Override
    public void run() {
      if (!workDone
          .copy()
          .completeOnTimeout(false, delay.toMillis(), TimeUnit.MILLISECONDS)
          .join()) {
        context.setJobDescription("Waiting for MaxCompute");
        JavaFutureAction<Void> job =
            JavaSparkContext.fromSparkContext(context)
                .parallelize(List.of(0), 1)
                .foreachAsync(unused -> idle());
        running = job;
        workDone.join();
        job.cancel(true);
      }
    }

    boolean hasEnded() {
      JavaFutureAction<Void> job = running;
      return job != null && job.isDone();
    }
  }

  private static void idle() throws InterruptedException {
    while (!TaskContext.get().isInterrupted()) {
      Thread.sleep(100);
    }
  }
}
