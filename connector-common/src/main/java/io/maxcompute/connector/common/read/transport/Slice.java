package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The batches of one request for consecutive rows, checked against the number asked for. */
final class Slice implements AutoCloseable {
  final long start;
  final long end;

  private final Download download;
  private final Runnable checkCancelled;
  private final RangeProtocol protocol;
  private final long reopenAt;
  private @Nullable BatchDecoder decoder;
  private long received;

  Slice(
      Download download,
      Runnable checkCancelled,
      RangeProtocol protocol,
      long start,
      long end,
      long lifeNanos) {
    this.download = download;
    this.checkCancelled = checkCancelled;
    this.protocol = protocol;
    this.start = start;
    this.end = end;

    // Jittered, so that the tasks of a job do not all reopen at once.
    reopenAt =
        System.nanoTime() + (long) (lifeNanos * ThreadLocalRandom.current().nextDouble(0.8, 1.2));
  }

  /**
   * Fills the batch with the next checked rows. False means that the reply ended cleanly, which it
   * may do early, but never without a row.
   */
  boolean next(Batch into, DecodeBuffers buffers) {
    Reply opened = download.reply();
    try {
      if (decoder == null) {
        decoder = protocol.decoder(opened, download.body(), into.columns(), buffers);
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
      throw download.broken(progress(), e);
    }
    received += into.rowCount();
    if (received > end - start) {
      throw opened.failure(Failure.PERMANENT, progress(), null);
    }
    return true;
  }

  /** Whether {@code scan.reopen-interval} has passed in the middle of its rows. */
  boolean isDueForReopen() {
    return received > 0
        && received < end - start
        && System.nanoTime() - reopenAt >= 0
        && download.holdsConnection();
  }

  /** The size of a row on the wire so far; zero before the first. */
  double wireBytesPerRow() {
    return received == 0 ? 0 : (double) download.reply().bytesRead() / received;
  }

  @Override
  public void close() {
    download.close();
    if (decoder != null) {
      try {
        decoder.close();
      } catch (IOException ignored) {
        // Its stream is already closed, and it only gives memory back.
      }
    }
  }

  private String progress() {
    return (end - start) + " rows expected and " + received + " received";
  }
}
