package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.CorruptStreamException;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request for consecutive rows, read straight from its socket or from a prefetch. */
final class Slice implements AutoCloseable {
  final long start;
  final long end;

  private final Supplier<Reply> request;
  private final Runnable checkCancelled;
  private final RangeProtocol protocol;
  private final @Nullable Prefetch prefetch;
  private final long reopenAt;
  private @Nullable Reply reply;
  private @Nullable BatchDecoder decoder;
  private long received;

  Slice(
      Supplier<Reply> request,
      Runnable checkCancelled,
      RangeProtocol protocol,
      long start,
      long end,
      long lifeNanos,
      @Nullable Prefetch prefetch) {
    this.request = request;
    this.checkCancelled = checkCancelled;
    this.protocol = protocol;
    this.start = start;
    this.end = end;
    this.prefetch = prefetch;
    // Jittered, so that the tasks of a job do not all reopen at once.
    reopenAt =
        System.nanoTime() + (long) (lifeNanos * ThreadLocalRandom.current().nextDouble(0.8, 1.2));
  }

  /**
   * Fills the batch with the next checked rows. False means that the reply ended cleanly, which it
   * may do early, but never without a row.
   */
  boolean next(Batch into, DecodeBuffers buffers) {
    Reply opened = reply;
    if (opened == null) {
      opened = prefetch == null ? request.get() : prefetch.reply();
      reply = opened;
    }
    try {
      if (decoder == null) {
        decoder =
            protocol.decoder(
                opened, prefetch == null ? opened.body() : prefetch, into.columns(), buffers);
      }
      if (!decoder.next(into)) {
        if (received == 0) {
          throw opened.failure(Failure.GARBLED, progress(), null);
        }
        return false;
      }
    } catch (IOException e) {
      checkCancelled.run();
      if (received == end - start) {
        // Every row has passed its checks. Only the trailer is lost.
        return false;
      }
      throw broken(opened, e);
    }
    received += into.rowCount();
    if (received > end - start) {
      throw opened.failure(Failure.PERMANENT, progress(), null);
    }
    return true;
  }

  /** Whether its connection has been open long enough, with some of its rows read and some not. */
  boolean isDueForReopen() {
    return received > 0
        && received < end - start
        && System.nanoTime() - reopenAt >= 0
        && (prefetch == null || !prefetch.hasEnded());
  }

  /** The size of a row on the wire so far; zero before the first. */
  double wireBytesPerRow() {
    return reply == null || received == 0 ? 0 : (double) reply.bytesRead() / received;
  }

  @Override
  public void close() {
    if (prefetch != null) {
      prefetch.close();
    } else if (reply != null) {
      reply.close();
    }
    if (decoder != null) {
      try {
        decoder.close();
      } catch (IOException ignored) {
        // Its stream is already closed, and it only gives memory back.
      }
    }
  }

  private ServiceException broken(Reply opened, IOException cause) {
    Failure kind = cause instanceof CorruptStreamException ? Failure.GARBLED : Failure.TRANSIENT;
    return opened.failure(kind, progress() + ": " + cause.getMessage(), cause);
  }

  private String progress() {
    return (end - start) + " rows expected and " + received + " received";
  }
}
