package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.MaxComputeException;

/** A call was cancelled while it waited for its turn. The service has seen nothing of it. */
public final class CancelledInQueueException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  CancelledInQueueException(MaxComputeException cancellation) {
    super(String.valueOf(cancellation.getMessage()), cancellation.getCause());
  }
}
