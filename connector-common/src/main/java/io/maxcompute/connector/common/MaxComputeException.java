package io.maxcompute.connector.common;

import org.jspecify.annotations.Nullable;

/** A failure whose message says what failed, where, and what to do next. */
public class MaxComputeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public MaxComputeException(String message) {
    super(message);
  }

  public MaxComputeException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** Reports a cancelled wait, keeping the thread's interrupt flag set for the engine. */
  public static MaxComputeException interrupted(String action) {
    Thread.currentThread().interrupt();
    return new MaxComputeException(
        "Cannot " + action + ": the work was cancelled", new InterruptedException());
  }
}
