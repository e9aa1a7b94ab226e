package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.function.BooleanSupplier;

/**
 * Ends work when its thread is interrupted, or when an engine that sends no interrupt asks for it.
 */
record Cancellation(BooleanSupplier requested) {
  private static final long CHECK_MILLIS = 100;

  Cancellation or(BooleanSupplier other) {
    return new Cancellation(() -> requested.getAsBoolean() || other.getAsBoolean());
  }

  /** Throws if the work is cancelled. {@code action} completes the sentence "Cannot ...". */
  void check(String action) {
    if (Thread.currentThread().isInterrupted()) {
      throw MaxComputeException.interrupted(action);
    }
    if (requested.getAsBoolean()) {
      throw new MaxComputeException("Cannot " + action + ": the work was cancelled");
    }
  }

  void sleep(long millis, String action) {
    try {
      for (long left = millis; left > 0; left -= CHECK_MILLIS) {
        check(action);
        Thread.sleep(Math.min(left, CHECK_MILLIS));
      }
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted(action);
    }
  }
}
