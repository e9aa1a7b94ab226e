package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.wire.ArrowStreamDecoder;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.CorruptStreamException;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request for one of the service's splits, read straight from its socket or from a prefetch.
 */
final class IndexStream implements AutoCloseable {
  final int index;
  private final Supplier<Reply> request;
  private final @Nullable Prefetch prefetch;
  private @Nullable Reply reply;
  private @Nullable BatchDecoder decoder;

  IndexStream(int index, Supplier<Reply> request, @Nullable Prefetch prefetch) {
    this.index = index;
    this.request = request;
    this.prefetch = prefetch;
  }

  /** False only after the end marker. */
  boolean next(Batch into, DecodeBuffers buffers) {
    if (reply == null || decoder == null) {
      reply = prefetch == null ? request.get() : prefetch.reply();
      decoder = new ArrowStreamDecoder(prefetch == null ? reply.body() : prefetch, buffers);
    }
    try {
      return decoder.next(into);
    } catch (IOException e) {
      throw reply.failure(
          e instanceof CorruptStreamException ? Failure.GARBLED : Failure.TRANSIENT,
          "split " + index + " broke off: " + e.getMessage(),
          e);
    }
  }

  @Override
  public void close() {
    if (prefetch != null) {
      prefetch.close();
    } else if (reply != null) {
      reply.close();
    }
  }
}
