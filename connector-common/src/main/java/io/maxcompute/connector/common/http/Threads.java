package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;

/** The connector's threads. All are daemons and have names that start with "maxcompute-". */
public final class Threads {
  /** Half of the concurrent commits that the service allows on a table. */
  private static final int CALLS_AT_ONCE = 16;

  /** Look-ups only wait for short replies. The limit leaves some of a quota's slots free. */
  private static final int LOOKUPS_AT_ONCE = 48;

  private Threads() {}

  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, "maxcompute-" + name);
    thread.setDaemon(true);
    return thread;
  }

  /** Runs the work on a new thread. */
  public static <R> Future<R> start(String name, Callable<R> work) {
    FutureTask<R> task = new FutureTask<>(work);
    daemon(name, task).start();
    return task;
  }

  /**
   * The work's result, or its own exception. {@code action} completes the sentence "Cannot ...".
   */
  public static <R> R await(Future<R> work, String action) {
    try {
      return work.get();
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted(action);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error fatal) {
        throw fatal;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new MaxComputeException("Cannot " + action + ": " + e.getCause(), e.getCause());
    }
  }

  /** Makes a call for each input, several at once. The first failure cancels the others. */
  public static <T, R> List<R> callEach(List<T> inputs, Function<T, R> call) {
    return each(inputs, call, CALLS_AT_ONCE);
  }

  /** Like {@link #callEach} with more at once, for calls that move no rows and publish nothing. */
  public static <T, R> List<R> lookUpEach(List<T> inputs, Function<T, R> call) {
    return each(inputs, call, LOOKUPS_AT_ONCE);
  }

  private static <T, R> List<R> each(List<T> inputs, Function<T, R> call, int atOnce) {
    if (inputs.size() <= 1) {
      return inputs.stream().map(call).toList();
    }
    ExecutorService pool = Executors.newFixedThreadPool(atOnce, task -> daemon("call", task));
    try {
      CompletionService<R> calls = new ExecutorCompletionService<>(pool);
      List<Future<R>> futures = new ArrayList<>();
      inputs.forEach(input -> futures.add(calls.submit(() -> call.apply(input))));
      for (int i = 0; i < futures.size(); i++) {
        await(calls.take(), "call the service");
      }
      return futures.stream().map(future -> await(future, "call the service")).toList();
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted("wait for the service");
    } finally {
      pool.shutdownNow();
    }
  }
}
