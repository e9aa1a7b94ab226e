package io.maxcompute.connector.emulator.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Holds one transfer to a number of bytes a second. */
public final class Pacer {
  /**
   * Idle time allows no later burst. This much is allowed for, because a sleep can last too long.
   */
  private static final long SLACK_NANOS = 20_000_000;

  private final long bytesPerSecond;
  private long due = System.nanoTime();

  /** A rate of 0 sets no limit. */
  public Pacer(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  public void pace(int bytes) throws IOException {
    if (bytesPerSecond > 0) {
      long now = System.nanoTime();
      due = Math.max(due, now - SLACK_NANOS) + bytes * 1_000_000_000L / bytesPerSecond;
      sleep(Duration.ofNanos(due - now));
    }
  }

  public static void sleep(Duration duration) throws InterruptedIOException {
    try {
      TimeUnit.NANOSECONDS.sleep(duration.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The emulator is closing");
    }
  }
}
