package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.CorruptStreamException;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import io.maxcompute.connector.common.wire.WireFormat;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One request for consecutive rows, read straight from its socket or from a prefetch. */
final class Slice implements AutoCloseable {
  final long start;
  final long end;

  private final ServiceClient http;
  private final Call call;
  private final WireFormat format;
  private final @Nullable Prefetch prefetch;
  private final long reopenAt;
  private @Nullable Reply reply;
  private @Nullable BatchDecoder decoder;
  private long received;

  Slice(
      ServiceClient http,
      Call call,
      WireFormat format,
      long start,
      long end,
      long lifeNanos,
      @Nullable Prefetch prefetch) {
    this.http = http;
    this.call = call;
    this.format = format;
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
      opened = prefetch == null ? http.open(call) : prefetch.reply();
      reply = opened;
    }
    try {
      if (decoder == null) {
        decoder =
            BatchDecoder.open(
                format,
                opened.header("Content-Encoding"),
                prefetch == null ? opened.body() : prefetch,
                into.columns(),
                buffers);
      }
      if (!decoder.next(into)) {
        if (received == 0) {
          throw opened.failure(Failure.GARBLED, tally(), null);
        }
        return false;
      }
    } catch (IOException e) {
      http.checkCancelled(call.action());
      if (received == end - start) {
        // Every row has passed its checksum. Only the trailer is lost.
        return false;
      }
      throw broken(opened, e);
    }
    received += into.rowCount();
    if (received > end - start) {
      throw opened.failure(Failure.PERMANENT, tally(), null);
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
    return opened.failure(kind, tally() + ": " + cause.getMessage(), cause);
  }

  private String tally() {
    return (end - start) + " rows expected and " + received + " received";
  }
}
