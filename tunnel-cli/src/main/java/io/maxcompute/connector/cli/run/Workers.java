package io.maxcompute.connector.cli.run;

import io.maxcompute.connector.common.http.Threads;
import java.io.IOException;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Runs numbered tasks on a few threads. After a failure, running ones finish and no more start. */
public final class Workers {
  /** A piece of work. */
  public interface Task {
    void run() throws IOException;
  }

  /** Hands the tasks out, in order. */
  public interface Source {
    void feed(Workers workers) throws IOException;
  }

  private final int threads;
  private final Semaphore free;
  private final ExecutorService pool =
      Executors.newCachedThreadPool(task -> Threads.daemon("worker", task));
  private final ConcurrentSkipListMap<Integer, Throwable> failures = new ConcurrentSkipListMap<>();
  private int started;

  private Workers(int threads) {
    this.threads = threads;
    free = new Semaphore(threads);
  }

  /** As many threads as are wanted and the heap has room for. */
  public static int threads(long wanted, long bytesEach) {
    return (int) Math.max(1, Math.min(wanted, Runtime.getRuntime().maxMemory() / bytesEach));
  }

  /** Transfers wait for the network, so even a small machine runs four. */
  public static int byDefault() {
    return Math.max(4, Math.min(8, Runtime.getRuntime().availableProcessors()));
  }

  /** Returns when all tasks have ended, or throws the failure of the earliest. */
  public static void run(int threads, Source source) throws IOException {
    Workers workers = new Workers(threads);
    workers.attempt(Integer.MAX_VALUE, () -> source.feed(workers));
    workers.free.acquireUninterruptibly(threads);
    workers.pool.shutdown();
    if (workers.failures.isEmpty()) {
      return;
    }
    Throwable first = workers.failures.firstEntry().getValue();
    if (first instanceof IOException failure) {
      throw failure;
    } else if (first instanceof RuntimeException failure) {
      throw failure;
    }
    throw (Error) first;
  }

  /** Waits for a free thread. False, and the task is not run, once another has failed. */
  public boolean start(Task task) {
    return start(task, 1);
  }

  /** As {@link #start}, for a task that needs the memory of all threads. */
  public boolean startAlone(Task task) {
    return start(task, threads);
  }

  private boolean start(Task task, int places) {
    free.acquireUninterruptibly(places);
    if (!failures.isEmpty()) {
      free.release(places);
      return false;
    }
    int number = started++;
    pool.execute(
        () -> {
          try {
            attempt(number, task);
          } finally {
            free.release(places);
          }
        });
    return true;
  }

  private void attempt(int number, Task task) {
    try {
      task.run();
    } catch (IOException | RuntimeException | Error e) {
      failures.put(number, e);
    }
  }
}
