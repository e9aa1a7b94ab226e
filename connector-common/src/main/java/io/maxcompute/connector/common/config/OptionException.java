package io.maxcompute.connector.common.config;

import io.maxcompute.connector.common.MaxComputeException;

/** An unknown option, a bad value, or options that contradict each other. */
public final class OptionException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  public OptionException(String message) {
    super(message);
    permanent();
  }
}
