package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import io.maxcompute.connector.common.wire.WireFormat;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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

  private static final Logger LOG = LoggerFactory.getLogger(RangeReader.class);

  private static final int LONGEST_COLUMN_LIST = 4000;

  private final MaxCompute service;
  private final Settings settings;

  private final int streams;
  private final long reopenNanos;
  private final SliceSizes sizes = new SliceSizes();
  private final PrefetchMemory memory;
  private final Backoff backoff;
  private final DecodeBuffers buffers = new DecodeBuffers();

  private final Deque<Slice> slices = new ArrayDeque<>();
  private WireFormat format;
  private boolean arrowWorks;
  private int garbledArrowReplies;
  private long singleStreamUntil = System.nanoTime();

  private @Nullable RowRange split;
  private List<Column> columns = List.of();
  private long nextRow;

  RangeReader(MaxCompute service, WireFormat format) {
    this(service, format, PrefetchMemory.OF_JVM);
  }

  RangeReader(MaxCompute service, WireFormat format, PrefetchMemory memory) {
    this.memory = memory;
    this.service = service;
    this.format = format;
    settings = service.settings();
    streams = settings.get(Options.STREAMS);

    reopenNanos = settings.get(Options.REOPEN_INTERVAL).toNanos();
    backoff = service.backoff();
  }

  /** Turns to a split, leaving any earlier one. Sends nothing yet. */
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
          arrowWorks |= format == WireFormat.ARROW;
          backoff.progress();
          return true;
        }
      } catch (ServiceException e) {
        recover(e);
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
      slices.addFirst(slice(range, nextRow, end, null));
    }
    // Not before the first batch is out: a LIMIT often wants no more.
    while (nextRow > range.start()
        && slices.size() < allowedStreams()
        && slices.getLast().end < range.end()) {
      long start = slices.getLast().end;
      long end = sizes.end(start, range.end());
      Prefetch prefetch =
          Prefetch.tryStart(request(range, start, end), memory, sizes.bufferBytes());
      if (prefetch == null) {
        break;
      }
      slices.addLast(slice(range, start, end, prefetch));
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

  private void recover(ServiceException failure) {
    slices.removeFirst().close();
    if (format == WireFormat.ARROW && !arrowWorks && refusesArrow(failure)) {
      LOG.info("Reading records instead of Arrow. {}", failure.getMessage());
      format = WireFormat.RECORD;
      closeSlices();
      return;
    }
    if (failure.kind() == Failure.THROTTLED) {
      // Our own requests may be what holds the slots.
      closeSlices();
      singleStreamUntil = System.nanoTime() + reopenNanos;
    }
    backoff.pause(failure);
    service.stats().addReopen();
  }

  /** A server that does not know the Arrow flag ignores it, and its records look corrupt. */
  private boolean refusesArrow(ServiceException failure) {
    garbledArrowReplies += failure.kind() == Failure.GARBLED ? 1 : 0;
    return FormatChoice.fallsBack(settings, failure)
        || (garbledArrowReplies >= 2 && settings.get(Options.FORMAT) == Options.Format.AUTO);
  }

  private int allowedStreams() {
    return System.nanoTime() - singleStreamUntil < 0 ? 1 : sizes.streams();
  }

  private Slice slice(RowRange range, long start, long end, @Nullable Prefetch prefetch) {
    return new Slice(
        request(range, start, end),
        () -> service.checkCancelled("read " + range),
        format,
        start,
        end,
        reopenNanos,
        prefetch);
  }

  private Supplier<Reply> request(RowRange range, long start, long end) {
    String names = String.join(",", Columns.names(columns));
    // Servers limit the length of a URL, and no list means every column.
    String listed = range.wholeRows() && names.length() > LONGEST_COLUMN_LIST ? null : names;
    String action = "read " + range;
    WireFormat asked = format;
    return () ->
        service
            .downloads()
            .read(action, range.source(), range.sessionId(), start, end - start, listed, asked);
  }

  private void closeSlices() {
    slices.forEach(Slice::close);
    slices.clear();
  }
}
