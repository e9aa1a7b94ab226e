package io.maxcompute.connector.common.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends a blocked socket operation on silence or cancellation. A socket has no timeout for writes
 * and ignores interrupts, so the only way out is to close it from another thread.
 */
final class Watchdog {
  /** A socket operation that may block. */
  interface Operation {
    int run() throws IOException;
  }

  private static final long TICK_MILLIS = 100;
  static final ScheduledThreadPoolExecutor TIMER = newTimer();

  private final Connection connection;
  private final Duration timeout;
  private final BooleanSupplier cancelled;
  private final ScheduledFuture<?> ticks;
  private volatile @Nullable Thread blocked;
  private volatile long blockedSince;
  private volatile @Nullable IOException closeReason;
  private boolean stopped;

  Watchdog(Connection connection, Duration timeout, BooleanSupplier cancelled) {
    this.connection = connection;
    this.timeout = timeout;
    this.cancelled = cancelled;
    ticks =
        TIMER.scheduleWithFixedDelay(this::check, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  int watch(Operation operation) throws IOException {
    progress();
    blocked = Thread.currentThread();
    try {
      return operation.run();
    } catch (IOException e) {
      throw explain(e);
    } finally {
      blocked = null;
    }
  }

  /** Restarts the timeout inside a long operation. */
  void progress() {
    blockedSince = System.nanoTime();
  }

  /** Why the watchdog closed the socket, or else the given failure. */
  IOException explain(IOException failure) {
    IOException reason = closeReason;
    return reason == null ? failure : reason;
  }

  /** Stops watching, and returns whether it left the socket open. */
  synchronized boolean stop() {
    stopped = true;
    ticks.cancel(false);
    return closeReason == null;
  }

  private synchronized void check() {
    if (stopped) {
      return;
    }
    Thread waiting = blocked;
    if (cancelled.getAsBoolean() || (waiting != null && waiting.isInterrupted())) {
      closeReason = new InterruptedIOException("cancelled");
      connection.drop();
    } else if (waiting != null && System.nanoTime() - blockedSince > timeout.toNanos()) {
      closeReason =
          new SocketTimeoutException(
              "the connection was silent for " + timeout.toMillis() + " ms (tunnel.timeout)");
      connection.drop();
    }
  }

  private static ScheduledThreadPoolExecutor newTimer() {
    ScheduledThreadPoolExecutor timer =
        new ScheduledThreadPoolExecutor(1, task -> Threads.daemon("watchdog", task));
    timer.setRemoveOnCancelPolicy(true);
    // The thread ends when no connection is open, so that a finished job leaves none behind.
    timer.setKeepAliveTime(5 * TICK_MILLIS, TimeUnit.MILLISECONDS);
    timer.allowCoreThreadTimeOut(true);
    return timer;
  }
}
