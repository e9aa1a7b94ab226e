package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.IndexedSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Yields the rows of an {@link IndexedSplit} once each, or fails. The next few of the service's
 * splits are already downloading while one is read.
 *
 * <p>After a fault, the current one is read again from its start. The rows that were already
 * returned are skipped, and must have the same fingerprint as before.
 */
final class IndexedReader implements AutoCloseable {
  private static final long SMALLEST_BUFFER = 1 << 20;

  /** A number of rows from the split's start, and their fingerprint. */
  private record Position(long rows, long fingerprint) {
    static final Position START = new Position(0, 0);
  }

  private final MaxCompute service;
  private final List<Column> onlyColumns;
  private final PrefetchMemory memory = PrefetchMemory.OF_JVM;
  private final Backoff backoff;
  private final DecodeBuffers buffers = new DecodeBuffers();
  private final Deque<IndexStream> streams = new ArrayDeque<>();
  private long singleStreamUntil = System.nanoTime();
  private @Nullable IndexedSplit split;
  private int index;
  private Position indexStart = Position.START;
  private Position received = Position.START;
  private Position returned = Position.START;

  /** {@code onlyColumns} narrows the session's data columns, unless it is empty. */
  IndexedReader(MaxCompute service, List<Column> onlyColumns) {
    this.service = service;
    this.onlyColumns = onlyColumns;
    backoff = service.backoff();
  }

  /** Starts a split, and abandons any earlier one. Sends nothing yet. */
  void open(IndexedSplit next) {
    closeStreams();
    if (split == null) {
      memory.addReader();
    }
    split = next;
    returned = new Position(next.rowsRead(), next.fingerprint());
    boolean finished = next.rowsRead() == next.rows();
    index = finished ? next.endIndex() : next.firstIndex();
    indexStart = finished ? returned : Position.START;
    received = indexStart;
  }

  boolean next(Batch into) {
    IndexedSplit current = split;
    if (current == null) {
      return false;
    }
    while (index < current.endIndex()
        && !(current.partial() && returned.rows() == current.rows())) {
      try {
        if (advance(current, into)) {
          backoff.progress();
          return true;
        }
      } catch (ServiceException e) {
        recover(current, e);
      }
    }
    closeStreams();
    if (!received.equals(returned)) {
      throw changed(current);
    } else if (current.rows() != IndexedSplit.UNCOUNTED && received.rows() != current.rows()) {
      throw miscounted(current);
    }
    return false;
  }

  @Override
  public void close() {
    closeStreams();
    if (split != null) {
      memory.removeReader();
    }
    split = null;
  }

  private boolean advance(IndexedSplit current, Batch into) {
    if (streams.isEmpty() || streams.getFirst().index > index) {
      streams.addFirst(new IndexStream(index, Download.onDemand(request(current, index))));
    }
    // Downloading ahead starts only after the first batch, because a LIMIT often needs no more.
    if (!current.partial() && (received.rows() > 0 || index > current.firstIndex())) {
      startAhead(current);
    }
    if (streams.getFirst().next(into, buffers)) {
      return keepNewRows(current, into);
    }
    streams.removeFirst().close();
    index++;
    indexStart = received;
    backoff.progress();
    return false;
  }

  private void startAhead(IndexedSplit current) {
    long share = memory.share();
    long allowed =
        System.nanoTime() - singleStreamUntil < 0
            ? 1
            : Math.min(service.settings().get(Options.STREAMS), share / SMALLEST_BUFFER);
    for (int next = streams.getLast().index + 1;
        next < current.endIndex() && streams.size() < allowed;
        next++) {
      Download ahead = Download.tryAhead(request(current, next), memory, share / allowed);
      if (ahead == null) {
        return;
      }
      streams.addLast(new IndexStream(next, ahead));
    }
  }

  /** Returns whether the batch has rows that were not handed out before, and leaves only those. */
  private boolean keepNewRows(IndexedSplit current, Batch batch) {
    if (current.rows() != IndexedSplit.UNCOUNTED
        && received.rows() + batch.rowCount() > current.rows()) {
      if (!current.partial()) {
        throw miscounted(current);
      }
      batch.setRowCount((int) (current.rows() - received.rows()));
    }
    batch.takeFingerprints(received.fingerprint());
    long repeated = returned.rows() - received.rows();
    received =
        new Position(received.rows() + batch.rowCount(), batch.fingerprint(batch.rowCount() - 1));
    if (repeated > 0
        && repeated <= batch.rowCount()
        && batch.fingerprint((int) repeated - 1) != returned.fingerprint()) {
      throw changed(current);
    }
    if (repeated >= batch.rowCount()) {
      return false;
    }
    if (repeated > 0) {
      batch.dropFirst((int) repeated);
    }
    returned = received;
    return true;
  }

  private void recover(IndexedSplit current, ServiceException failure) {
    streams.removeFirst().close();
    received = indexStart;
    service.checkCancelled("read " + current);
    service.storage().checkAlive(current.source(), current.sessionId(), failure);
    if (failure.kind() == Failure.THROTTLED) {
      // Our own requests ahead may hold the quota's slots, so use only one for a while.
      closeStreams();
      singleStreamUntil =
          System.nanoTime() + service.settings().get(Options.REOPEN_INTERVAL).toNanos();
    }
    backoff.pause(failure);
    service.stats().addReopen();
  }

  private Supplier<Reply> request(IndexedSplit current, int wanted) {
    return () ->
        service
            .storage()
            .readSplit(
                "read " + current, current.source(), current.sessionId(), wanted, onlyColumns);
  }

  private MaxComputeException changed(IndexedSplit current) {
    return new MaxComputeException(
            "Cannot go on reading %s: its first %s rows are not the same as before. Start the job afresh. If this happens again, read without 'storage.quota'."
                .formatted(current, returned.rows()))
        .permanent();
  }

  private static MaxComputeException miscounted(IndexedSplit current) {
    return new MaxComputeException(
            "Cannot read %s: it does not have the %s rows that it had when it was counted. Start the job afresh."
                .formatted(current, current.rows()))
        .permanent();
  }

  private void closeStreams() {
    streams.forEach(IndexStream::close);
    streams.clear();
  }
}
