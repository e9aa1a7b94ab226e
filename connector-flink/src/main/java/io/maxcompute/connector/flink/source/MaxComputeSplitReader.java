package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.convert.BatchRows;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.jspecify.annotations.Nullable;

/** Downloads and decodes splits on the fetcher's thread, one after another. */
final class MaxComputeSplitReader implements SplitReader<BatchRecords, MaxComputeSplit> {
  private final MaxCompute service;
  private final ScanSpec scan;
  private final Queue<BatchRows> free;
  private final BooleanSupplier closed;
  private final Deque<MaxComputeSplit> splits = new ArrayDeque<>();
  private @Nullable ScanReader reader;
  private @Nullable Projection projection;
  private boolean midSplit;

  /** Flink's bounded queue of fetches limits how many batches are ever made for {@code free}. */
  MaxComputeSplitReader(
      MaxCompute service, ScanSpec scan, Queue<BatchRows> free, BooleanSupplier closed) {
    this.service = service;
    this.scan = scan;
    this.free = free;
    this.closed = closed;
  }

  @Override
  public RecordsWithSplitIds<BatchRecords> fetch() {
    try {
      return splits.isEmpty() ? finished(Set.of()) : fetch(splits.element());
    } catch (MaxComputeException e) {
      if (closed.getAsBoolean()) {
        return finished(Set.of());
      }
      // A restart would bring back the same split, of the same session.
      throw e instanceof ServiceException refusal && refusal.isSessionLost()
          ? Restarts.end(e)
          : Restarts.endIfPermanent(e);
    }
  }

  @Override
  public void handleSplitsChanges(SplitsChange<MaxComputeSplit> change) {
    splits.addAll(change.splits());
  }

  /** Splits are read in turn, so watermark alignment can only hold back the reader as a whole. */
  @Override
  public void pauseOrResumeSplits(
      Collection<MaxComputeSplit> pause, Collection<MaxComputeSplit> resume) {}

  /** A fetch waits only for the service, and that wait ends when the reader is closed. */
  @Override
  public void wakeUp() {}

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
    }
  }

  private RecordsWithSplitIds<BatchRecords> fetch(MaxComputeSplit range) {
    Projection needed = midSplit ? Objects.requireNonNull(projection) : scan.projection(range);
    // A restored split may have another transport than the newer ones.
    if (reader == null || !needed.equals(projection)) {
      close();
      projection = needed;
      reader = new ScanReader(service, needed.download());
    }
    if (!midSplit) {
      reader.open(range.split());
    }
    BatchRows rows = free.poll();
    if (rows == null || !rows.projection().equals(needed)) {
      rows = new BatchRows(needed, scan.fields(), scan.zone());
    }
    midSplit = rows.refill(reader, range.split().partition());
    if (midSplit) {
      return new BatchRecords(range.splitId(), rows, scan.counts(), free);
    }
    free.add(rows);
    return finished(Set.of(splits.remove().splitId()));
  }

  private static RecordsWithSplitIds<BatchRecords> finished(Set<String> splitIds) {
    return new RecordsBySplits<>(Map.of(), splitIds);
  }
}
