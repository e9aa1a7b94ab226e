package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.MaxComputeException;
import org.jspecify.annotations.Nullable;

/** A write failed after some or all of its rows became visible. The message says which. */
public final class PublishedException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  public PublishedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
