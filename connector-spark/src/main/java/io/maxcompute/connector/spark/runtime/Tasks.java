package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;

/** What the connector takes from the task that this thread is running. */
public final class Tasks {
  private Tasks() {}

  /** A client that gives up when the task is killed, which by default interrupts no thread. */
  public static MaxCompute connect(Settings settings) {
    return connect(settings, () -> false);
  }

  /** A client that also gives up once its user is closed. */
  public static MaxCompute connect(Settings settings, BooleanSupplier closed) {
    TaskContext task = TaskContext.get();
    return MaxCompute.connect(
        settings, () -> closed.getAsBoolean() || (task != null && task.isInterrupted()));
  }

  /** Zero only for the very first attempt: Spark counts from zero again when it reruns a stage. */
  public static long attempt() {
    TaskContext task = TaskContext.get();
    return (long) task.stageAttemptNumber() << Short.SIZE | task.attemptNumber();
  }

  /**
   * Spark starts a retry before its commit coordinator has heard that the earlier attempt failed. A
   * quick retry is then denied its commit, and that denial hides the real error.
   */
  public static void awaitNewsOfEarlierFailure() {
    if (TaskContext.get().attemptNumber() > 0) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
    }
  }

  /** One of the executor's scratch directories, which Spark removes even after a crash. */
  public static Path spoolDirectory() {
    File[] directories = SparkEnv.get().blockManager().diskBlockManager().localDirs();
    return directories[TaskContext.getPartitionId() % directories.length].toPath();
  }
}
