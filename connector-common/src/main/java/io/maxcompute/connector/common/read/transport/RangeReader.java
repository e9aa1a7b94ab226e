package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Yields the rows of a split once each and in order, or fails. One thread uses it, for one split
 * after another.
 *
 * <p>The service gives each request about 10 MB/s, so the split is read as consecutive slices with
 * the next few already downloading. Whatever goes wrong, the read goes on at {@link #nextRow} of
 * the same session.
 */
final class RangeReader implements AutoCloseable {
  static final int ROWS_WITHOUT_COLUMNS = 1 << 20;

  private final MaxCompute service;

  private final RangeProtocol protocol;
  private final int streams;
  private final long reopenNanos;
  private final SliceSizes sizes = new SliceSizes();
  private final PrefetchMemory memory;
  private final Backoff backoff;
  private final DecodeBuffers buffers = new DecodeBuffers();

  private final Deque<Slice> slices = new ArrayDeque<>();

  private long singleStreamUntil = System.nanoTime();

  private @Nullable RowRange split;
  private List<Column> columns = List.of();
  private long nextRow;

  RangeReader(MaxCompute service, RangeProtocol protocol) {
    this(service, protocol, PrefetchMemory.OF_JVM);
  }

  RangeReader(MaxCompute service, RangeProtocol protocol, PrefetchMemory memory) {
    this.memory = memory;
    this.service = service;
    this.protocol = protocol;
    Settings settings = service.settings();
    streams = settings.get(Options.STREAMS);

    reopenNanos = settings.get(Options.REOPEN_INTERVAL).toNanos();
    backoff = service.backoff();
  }

  /** Starts a split, and abandons any earlier one. Sends nothing yet. */
  void open(RowRange range, List<Column> wanted) {
    closeSlices();
    if (split == null) {
      memory.addReader();
    }
    split = range;
    columns = wanted;
    nextRow = range.start();
    sizes.restart(range.rowBytes());
  }

  /**
   * Refills the batch, which must have this reader's columns. False at the split's end. Without
   * columns nothing is downloaded, and only the row count is set, to at most {@code mostCounted}.
   */
  boolean next(Batch into, int mostCounted) {
    RowRange range = split;
    if (range == null) {
      return false;
    }
    if (columns.isEmpty()) {
      into.setRowCount((int) Math.min(mostCounted, range.end() - nextRow));
      nextRow += into.rowCount();
      return into.rowCount() > 0;
    }

    while (nextRow < range.end() || !slices.isEmpty()) {
      try {
        if (advance(range, into)) {
          nextRow += into.rowCount();
          protocol.worked();
          backoff.progress();
          return true;
        }
      } catch (ServiceException e) {
        recover(e, range);
      }
    }
    return false;
  }

  @Override
  public void close() {
    closeSlices();
    if (split != null) {
      memory.removeReader();
    }
    split = null;
  }

  private boolean advance(RowRange range, Batch into) {
    sizes.fit(streams, memory.share());
    if (slices.isEmpty() || slices.getFirst().start > nextRow) {
      long end = slices.isEmpty() ? sizes.end(nextRow, range.end()) : slices.getFirst().start;
      slices.addFirst(
          slice(
              range,
              nextRow,
              end,
              Download.onDemand(protocol.request(range, nextRow, end, columns))));
    }
    // Downloading ahead starts only after the first batch, because a LIMIT often needs no more.
    while (nextRow > range.start()
        && slices.size() < allowedStreams()
        && slices.getLast().end < range.end()) {
      long start = slices.getLast().end;
      long end = sizes.end(start, range.end());
      Download ahead =
          Download.tryAhead(
              protocol.request(range, start, end, columns), memory, sizes.bufferBytes());
      if (ahead == null) {
        break;
      }
      slices.addLast(slice(range, start, end, ahead));
    }
    Slice head = slices.getFirst();
    if (!head.isDueForReopen() && head.next(into, buffers)) {
      return true;
    }
    if (nextRow < head.end) {
      service.stats().addReopen();
    } else {
      sizes.measured(head.wireBytesPerRow());
    }
    slices.removeFirst().close();
    return false;
  }

  private void recover(ServiceException failure, RowRange range) {
    slices.removeFirst().close();
    if (protocol.adaptsTo(failure, range)) {
      closeSlices();
      return;
    }
    if (failure.kind() == Failure.THROTTLED) {
      // Our own requests ahead may hold the quota's slots, so use only one for a while.
      closeSlices();
      singleStreamUntil = System.nanoTime() + reopenNanos;
    }
    backoff.pause(failure);
    service.stats().addReopen();
  }

  private int allowedStreams() {
    return System.nanoTime() - singleStreamUntil < 0 ? 1 : sizes.streams();
  }

  private Slice slice(RowRange range, long start, long end, Download download) {
    return new Slice(
        download, () -> service.checkCancelled("read " + range), protocol, start, end, reopenNanos);
  }

  private void closeSlices() {
    slices.forEach(Slice::close);
    slices.clear();
  }
}
