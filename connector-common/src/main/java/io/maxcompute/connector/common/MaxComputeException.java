package io.maxcompute.connector.common;

import org.jspecify.annotations.Nullable;

/** A failure whose message says what failed, where, and what to do next. */
public class MaxComputeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private boolean permanent;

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

  /** Marks a failure that the same job would meet again after any restart. */
  public final MaxComputeException permanent() {
    permanent = true;
    return this;
  }

  /** Whether no restart can mend this failure, judging by it and by its causes. */
  public static boolean isPermanent(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof MaxComputeException ours && ours.permanent) {
        return true;
      }
    }
    return false;
  }
}
