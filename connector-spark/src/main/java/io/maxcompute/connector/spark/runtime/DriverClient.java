package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A client for planning. Spark can cancel only jobs, and there is none while the driver waits for
 * MaxCompute, so a long wait runs an idle job in the caller's job group and ends if that does.
 */
public final class DriverClient {
  private static final Duration LONG_WAIT = Duration.ofSeconds(2);

  private final SparkContext context = SparkSession.active().sparkContext();
  private final MaxCompute service;
  private volatile @Nullable Thread waiter;
  private volatile @Nullable JavaFutureAction<Void> idleJob;
  private long waitingSince;

  public DriverClient(Settings settings) {
    service = MaxCompute.connect(settings, this::isCancelled);
  }

  public MaxCompute service() {
    return service;
  }

  /** Runs work that uses {@link #service}, so that cancelling the Spark job ends it. */
  public synchronized <T> T cancellably(Supplier<T> work) {
    waitingSince = System.nanoTime();
    waiter = Thread.currentThread();
    try {
      return work.get();
    } finally {
      JavaFutureAction<Void> job = idleJob;
      waiter = null;
      idleJob = null;
      if (job != null) {
        job.cancel(true);
      }
    }
  }

  private boolean isCancelled() {
    if (context.isStopped()) {
      return true;
    }
    JavaFutureAction<Void> job = idleJob;
    if (job == null
        && Thread.currentThread() == waiter
        && System.nanoTime() - waitingSince > LONG_WAIT.toNanos()) {
      idleJob =
          JavaSparkContext.fromSparkContext(context)
              .parallelize(List.of(0), 1)
              .foreachAsync(new WaitForMaxCompute());
    }
    return job != null && job.isDone();
  }

  private static final class WaitForMaxCompute implements VoidFunction<Integer> {
    private static final long serialVersionUID = 1L;

    @Override
    public void call(Integer unused) throws InterruptedException {
      while (!TaskContext.get().isInterrupted()) {
        Thread.sleep(100);
      }
    }
  }
}
