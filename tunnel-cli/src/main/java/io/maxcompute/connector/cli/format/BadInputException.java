package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.MaxComputeException;

/** Input that cannot be loaded as it is. */
public final class BadInputException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  private final boolean discardable;

  public BadInputException(String message) {
    this(message, true);
  }

  private BadInputException(String message, boolean discardable) {
    super(message);
    this.discardable = discardable;
  }

  /** A fault that affects other records too, so that -dbr must not discard it. */
  public static BadInputException beyondOneRecord(String message) {
    return new BadInputException(message, false);
  }

  public boolean isDiscardable() {
    return discardable;
  }
}
