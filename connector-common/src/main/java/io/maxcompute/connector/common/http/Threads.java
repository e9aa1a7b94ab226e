package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** The connector's threads. All are daemons and have names that start with "maxcompute-". */
public final class Threads {
  /** Half the commits that a table takes at once. */
  private static final int CALLS_AT_ONCE = 16;

  /** Look-ups only wait for short replies. The limit leaves some of a quota's slots free. */
  private static final int LOOKUPS_AT_ONCE = 48;

  private Threads() {}

  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, "maxcompute-" + name);
    thread.setDaemon(true);
    return thread;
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
        calls.take().get();
      }
      List<R> results = new ArrayList<>();
      for (Future<R> future : futures) {
        results.add(future.get());
      }
      return results;
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted("wait for the service");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new MaxComputeException("Cannot call the service: " + e.getCause(), e.getCause());
    } finally {
      pool.shutdownNow();
    }
  }
}
