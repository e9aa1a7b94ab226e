package io.maxcompute.connector.common;

import org.jspecify.annotations.Nullable;

/** A change was sent, and the service cannot tell whether it happened. Do not just repeat it. */
public final class OutcomeUnknownException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  public OutcomeUnknownException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
