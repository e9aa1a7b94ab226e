package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A client for the driver. Spark can cancel only jobs, and there is none while the driver waits for
 * MaxCompute, so a long wait runs an {@link IdleJob} in the caller's job group and ends if that
 * does.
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
   * Runs work that publishes rows. Spark forgets a cancellation that finds no job, so the idle job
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
    try (IdleJob job = new IdleJob(context, delay)) {
      idleJob = job;
      return work.get();
    } finally {
      idleJob = null;
    }
  }

  private boolean isCancelled() {
    IdleJob job = idleJob;
    return context.isStopped() || (job != null && job.wasCancelled());
  }
}
