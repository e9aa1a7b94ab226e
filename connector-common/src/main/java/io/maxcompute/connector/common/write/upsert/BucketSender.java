package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UpsertStatus.Slot;
import io.maxcompute.connector.common.service.Upserts;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * Sends one bucket's requests, in order. The last change to a key wins, so repeating a request is
 * harmless as long as no later one gets in between.
 */
final class BucketSender {
  /** A request went unanswered and may yet land after a later one, bringing back old values. */
  static final class OrderInDoubt extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final ServiceException failure;

    OrderInDoubt(ServiceException failure) {
      super(failure);
      this.failure = failure;
    }
  }

  /** Whether a request that lands late can undo a later change. */
  enum Order {
    /** More changes may follow these. */
    MORE_FOLLOW,
    LAST,
    /** No key has changes in two requests. */
    ANY
  }

  private final MaxCompute service;
  private final PendingUpsert session;
  private final int bucket;
  private final Compression compression;
  private Slot slot;
  private boolean bodyComplete;

  BucketSender(MaxCompute service, PendingUpsert session, int bucket, Slot slot) {
    this.service = service;
    this.session = session;
    this.bucket = bucket;
    this.slot = slot;
    this.compression = service.settings().get(Options.COMPRESSION);
  }

  /** Returns the number of rows sent. */
  long send(List<SpooledBlock> pieces, Order order) {
    for (int i = 0; i < pieces.size(); i++) {
      send(pieces.get(i), order == Order.ANY || (order == Order.LAST && i == pieces.size() - 1));
    }
    return pieces.stream().mapToLong(SpooledBlock::rows).sum();
  }

  private void send(SpooledBlock piece, boolean mayLandLate) {
    long length = length(piece);
    Backoff backoff = service.backoff();
    while (true) {
      try {
        put(piece, length);
        return;
      } catch (ServiceException e) {
        if (!mayLandLate && bodyComplete && e.mayHaveTakenEffect() && e.code().isEmpty()) {
          throw new OrderInDoubt(e);
        }
        prepareRetry(e, backoff);
      }
    }
  }

  private void put(SpooledBlock piece, long length) {
    bodyComplete = false;
    service
        .upserts()
        .write(
            session,
            bucket,
            slot,
            piece.rows(),
            out -> {
              piece.writeTo(out, WireFormat.RECORD, compression);
              bodyComplete = true;
            },
            length);
  }

  private void prepareRetry(ServiceException failure, Backoff backoff) {
    boolean moved = failure.status() == Upserts.SLOT_MOVED;
    if (moved && !backoff.isOver()) {
      backoff.poll("write to " + session);
    } else {
      backoff.pause(failure);
    }
    String server = failure.routedServer();
    if (moved && server != null && !server.isEmpty()) {
      slot = new Slot(slot.id(), server);
    } else if (moved || failure.status() == 502 || failure.status() == 504) {
      List<Slot> slots = service.upserts().status(session).slots();
      slot = bucket < slots.size() ? slots.get(bucket) : slot;
    }
  }

  /** Upsert requests are not chunked, so they state their length first. */
  private long length(SpooledBlock piece) {
    var counter =
        new OutputStream() {
          long bytes;

          @Override
          public void write(int value) {
            bytes++;
          }

          @Override
          public void write(byte[] values, int offset, int count) {
            bytes += count;
          }
        };
    try {
      piece.writeTo(counter, WireFormat.RECORD, compression);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return counter.bytes;
  }
}
