package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.wire.CorruptStreamException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request for rows. Its reply is read straight from the socket, or from a prefetch. */
final class Download implements AutoCloseable {
  private final Supplier<Reply> request;
  private final @Nullable Prefetch prefetch;
  private @Nullable Reply reply;

  private Download(Supplier<Reply> request, @Nullable Prefetch prefetch) {
    this.request = request;
    this.prefetch = prefetch;
  }

  /** Sends the request only when its reply is first needed. */
  static Download onDemand(Supplier<Reply> request) {
    return new Download(request, null);
  }

  /** Starts at once on another thread. Null if the budget has no room for its buffer. */
  static @Nullable Download tryAhead(
      Supplier<Reply> request, PrefetchMemory memory, long bufferBytes) {
    Prefetch prefetch = Prefetch.tryStart(request, memory, bufferBytes);
    return prefetch == null ? null : new Download(request, prefetch);
  }

  /** Waits for the reply to begin. Read its rows from {@link #body}. */
  Reply reply() {
    if (reply == null) {
      reply = prefetch == null ? request.get() : prefetch.reply();
    }
    return reply;
  }

  InputStream body() {
    Reply begun = reply();
    return prefetch == null ? begun.body() : prefetch;
  }

  /** False once a prefetch has the whole reply in memory. */
  boolean holdsConnection() {
    return prefetch == null || !prefetch.hasEnded();
  }

  /** The failure for a body that could not be read to its end. */
  ServiceException broken(String progress, IOException cause) {
    Failure kind = cause instanceof CorruptStreamException ? Failure.GARBLED : Failure.TRANSIENT;
    return reply().failure(kind, progress + ": " + cause.getMessage(), cause);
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
