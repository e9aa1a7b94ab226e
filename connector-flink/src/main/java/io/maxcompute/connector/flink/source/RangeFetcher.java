package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.convert.BatchRows;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.jspecify.annotations.Nullable;

/** Downloads and decodes ranges on the fetcher's thread, one after another. */
final class RangeFetcher implements SplitReader<Fetched, Range> {
  private final MaxCompute service;
  private final Scan scan;
  private final Queue<BatchRows> free;
  private final BooleanSupplier closed;
  private final Deque<Range> ranges = new ArrayDeque<>();
  private @Nullable ScanReader reader;
  private boolean midRange;

  /** Flink's bounded queue of fetches limits how many batches are ever made for {@code free}. */
  RangeFetcher(MaxCompute service, Scan scan, Queue<BatchRows> free, BooleanSupplier closed) {
    this.service = service;
    this.scan = scan;
    this.free = free;
    this.closed = closed;
  }

  @Override
  public RecordsWithSplitIds<Fetched> fetch() {
    try {
      return ranges.isEmpty() ? finished(Set.of()) : fetch(ranges.element());
    } catch (MaxComputeException e) {
      if (closed.getAsBoolean()) {
        return finished(Set.of());
      }
      // A restart would bring back the same range, of the same session.
      throw e instanceof ServiceException refusal && refusal.isSessionLost()
          ? Restarts.end(e)
          : Restarts.endIfPermanent(e);
    }
  }

  @Override
  public void handleSplitsChanges(SplitsChange<Range> change) {
    ranges.addAll(change.splits());
  }

  /** Ranges are read in turn, so watermark alignment can only hold back the reader as a whole. */
  @Override
  public void pauseOrResumeSplits(Collection<Range> pause, Collection<Range> resume) {}

  /** A fetch waits only for the service, and that wait ends when the reader is closed. */
  @Override
  public void wakeUp() {}

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
    }
  }

  private RecordsWithSplitIds<Fetched> fetch(Range range) {
    if (reader == null) {
      reader = new ScanReader(service, scan.projection(range).download());
    }
    if (!midRange) {
      reader.open(range.split());
    }
    BatchRows rows = free.poll();
    if (rows == null) {
      rows = new BatchRows(scan.projection(range), scan.fields(), scan.zone());
    }
    midRange = rows.refill(reader, range.split().partition());
    if (midRange) {
      return new Fetched(range.splitId(), rows, scan.counts(), free);
    }
    free.add(rows);
    return finished(Set.of(ranges.remove().splitId()));
  }

  private static RecordsWithSplitIds<Fetched> finished(Set<String> splitIds) {
    return new RecordsBySplits<>(Map.of(), splitIds);
  }
}
