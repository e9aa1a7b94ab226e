package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.MaxComputeException;

/** Input that cannot be loaded as it is. */
public final class BadInputException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  public BadInputException(String message) {
    super(message);
  }
}
