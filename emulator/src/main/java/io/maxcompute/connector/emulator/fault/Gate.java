package io.maxcompute.connector.emulator.fault;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Holds requests until the test releases them. See {@link Fault#hold}. */
@PublicApi
public final class Gate implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final CountDownLatch open = new CountDownLatch(1);
  private int arrived;
  private int finished;

  /** Waits until a request is held here. */
  public void awaitArrival() {
    awaitArrivals(1);
  }

  /** Waits until this many requests have reached the gate. */
  public void awaitArrivals(int count) {
    await(() -> arrived >= count, count + " request(s) to reach the gate");
  }

  public synchronized int arrivals() {
    return arrived;
  }

  /** Lets held and later requests pass, and returns at once. */
  public void release() {
    open.countDown();
  }

  /** Releases the gate, then waits until the requests that it held have been served. */
  public void releaseAndWait() {
    int held = arrivals();
    release();
    await(() -> finished >= held, "the released requests to finish");
  }

  @Override
  public void close() {
    release();
  }

  void pass() throws InterruptedException {
    synchronized (this) {
      arrived++;
      notifyAll();
    }
    open.await();
  }

  synchronized void finished() {
    finished++;
    notifyAll();
  }

  private synchronized void await(BooleanSupplier condition, String what) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    try {
      while (!condition.getAsBoolean()) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw new IllegalStateException("Gave up waiting for " + what);
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for " + what, e);
    }
  }
}
