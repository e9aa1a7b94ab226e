package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import io.maxcompute.connector.common.wire.WireFormat;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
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
public final class RangeReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RangeReader.class);

  /** Shared by all requests in flight. */
  private static final long PREFETCH_BYTES = 48 << 20;

  private static final int ROWS_WITHOUT_COLUMNS = 1 << 20;
  private static final int ROWS_OF_KEYS_ONLY = 8192;
  private static final int LONGEST_COLUMN_LIST = 4000;

  private final ServiceClient http;
  private final Settings settings;
  private final List<Column> columns;
  private final int streams;
  private final long reopenNanos;
  private final SliceSizes sizes;
  private final Backoff backoff;
  private final DecodeBuffers buffers = new DecodeBuffers();
  private final Queue<byte[]> freePages = new ConcurrentLinkedQueue<>();
  private final Deque<Slice> slices = new ArrayDeque<>();
  private WireFormat format;
  private boolean arrowWorks;
  private int garbledArrowReplies;
  private long singleStreamUntil = System.nanoTime();

  private @Nullable ReadSplit split;
  private List<Column> sentColumns = List.of();
  private long nextRow;

  /** {@code columns} is {@link Projection#download}. */
  public RangeReader(MaxCompute service, List<Column> columns) {
    http = service.http();
    settings = service.settings();
    this.columns = columns;
    streams = settings.get(Options.STREAMS);
    sizes = new SliceSizes(streams, PREFETCH_BYTES / streams);
    reopenNanos = settings.get(Options.REOPEN_INTERVAL).toNanos();
    backoff = http.backoff();
    format = FormatChoice.of(settings, columns);
  }

  /** Turns to a split, leaving any earlier one. Sends nothing yet. */
  public RangeReader open(ReadSplit next) {
    closeSlices();
    split = next;
    sentColumns = PartitionKeyColumns.without(columns, next.partition());
    nextRow = next.start();
    sizes.restart(next.rowBytes());
    if (next.source() instanceof DownloadSource.Result) {
      format = WireFormat.RECORD;
    }
    return this;
  }

  /**
   * Refills the batch, which must have this reader's columns. False at the split's end. Without
   * columns only the row count is set, and nothing is downloaded.
   */
  public boolean next(Batch into) {
    ReadSplit range = split;
    if (range == null) {
      return false;
    }
    if (sentColumns.isEmpty()) {
      into.setRowCount(
          (int)
              Math.min(
                  columns.isEmpty() ? ROWS_WITHOUT_COLUMNS : ROWS_OF_KEYS_ONLY,
                  range.end() - nextRow));
      PartitionKeyColumns.fill(into, 0, range.partition());
      nextRow += into.rowCount();
      return into.rowCount() > 0;
    }
    Batch sent = into.firstColumns(sentColumns.size());
    while (nextRow < range.end() || !slices.isEmpty()) {
      try {
        if (advance(range, sent)) {
          into.setRowCount(sent.rowCount());
          PartitionKeyColumns.fill(into, sentColumns.size(), range.partition());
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
    split = null;
    freePages.clear();
  }

  private boolean advance(ReadSplit range, Batch into) {
    if (slices.isEmpty() || slices.getFirst().start > nextRow) {
      long end = slices.isEmpty() ? sizes.end(nextRow, range.end()) : slices.getFirst().start;
      slices.addFirst(slice(range, nextRow, end, false));
    }
    // Not before the first batch is out: a LIMIT often wants no more.
    while (nextRow > range.start()
        && slices.size() < allowedStreams()
        && slices.getLast().end < range.end()) {
      long start = slices.getLast().end;
      slices.addLast(slice(range, start, sizes.end(start, range.end()), true));
    }
    Slice head = slices.getFirst();
    if (!head.isDueForReopen() && head.next(into, buffers)) {
      return true;
    }
    if (nextRow < head.end) {
      http.stats().addReopen();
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
    http.stats().addReopen();
  }

  /** A server that does not know the Arrow flag ignores it, and its records look corrupt. */
  private boolean refusesArrow(ServiceException failure) {
    garbledArrowReplies += failure.kind() == Failure.GARBLED ? 1 : 0;
    return FormatChoice.fallsBack(settings, failure)
        || (garbledArrowReplies >= 2 && settings.get(Options.FORMAT) == Options.Format.AUTO);
  }

  private int allowedStreams() {
    return System.nanoTime() - singleStreamUntil < 0 ? 1 : streams;
  }

  private Slice slice(ReadSplit range, long start, long end, boolean ahead) {
    String names = String.join(",", Columns.names(sentColumns));
    Call call =
        range
            .source()
            .call("read " + range, "GET")
            .flag("data")
            .param("downloadid", range.sessionId())
            .param("rowrange", "(" + start + "," + (end - start) + ")")
            // Servers limit the length of a URL, and no list means every column.
            .paramIfPresent(
                "columns", range.wholeRows() && names.length() > LONGEST_COLUMN_LIST ? null : names)
            .header("Accept-Encoding", settings.get(Options.COMPRESSION).encoding(format))
            .limitedTo("as many transfers at once as the quota has slots");
    if (range.source() instanceof DownloadSource.Stored) {
      // Otherwise an append to the table would fail the read.
      call.param("disable_modified_check", "true");
    }
    if (format == WireFormat.ARROW) {
      call.flag("arrow");
    }
    Prefetch prefetch =
        ahead ? new Prefetch(http, call, freePages, PREFETCH_BYTES / streams).start() : null;
    return new Slice(http, call, format, start, end, reopenNanos, prefetch);
  }

  private void closeSlices() {
    slices.forEach(Slice::close);
    slices.clear();
  }
}
