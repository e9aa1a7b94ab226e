package io.maxcompute.connector.it.remote;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for other processes, with enough patience for a slow machine. */
public final class Await {
  private static final Duration TIMEOUT = Duration.ofMinutes(4);

  private Await() {}

  public static void until(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Gave up waiting for " + what);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(25));
    }
  }

  /** Runs a blocking call in a thread of its own. The future fails if it takes too long. */
  public static CompletableFuture<Void> inBackground(Runnable call) {
    return CompletableFuture.runAsync(
            call,
            task -> {
              Thread thread = new Thread(task);
              thread.setDaemon(true);
              thread.start();
            })
        .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }
}
