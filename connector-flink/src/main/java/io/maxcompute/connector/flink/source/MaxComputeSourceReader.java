package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.config.TunnelRoutes;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.TransferMetrics;
import io.maxcompute.connector.flink.convert.BatchRows;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Emits rows and counts them, so that a checkpoint holds each split from its next row on. */
final class MaxComputeSourceReader<T>
    extends SingleThreadMultiplexSourceReaderBase<
        BatchRecords, T, MaxComputeSplit, MaxComputeSourceReader.Progress> {
  static final class Progress {
    final MaxComputeSplit range;
    long emitted;
    long fingerprint;

    Progress(MaxComputeSplit range) {
      this.range = range;
    }

    MaxComputeSplit rest() {
      return range.after(emitted, fingerprint);
    }
  }

  private static final long IDLE_CHECK_MILLIS = 200;

  private final @Nullable HeldWatermark<T> held;
  private WatermarkEvents.@Nullable Released released;
  private @Nullable MaxComputeSplit lastFinished;
  private CompletableFuture<Void> idleCheck = CompletableFuture.completedFuture(null);
  private boolean caughtUp;
  private boolean idle;
  private final TunnelRoutes routes;
  private final AtomicBoolean closed;
  private final Set<Progress> open = ConcurrentHashMap.newKeySet();

  private MaxComputeSourceReader(
      Supplier<SplitReader<BatchRecords, MaxComputeSplit>> fetchers,
      RecordEmitter<BatchRecords, T, Progress> emitter,
      SourceReaderContext context,
      @Nullable HeldWatermark<T> held,
      TunnelRoutes routes,
      AtomicBoolean closed) {
    super(fetchers, emitter, context.getConfiguration(), context);
    this.held = held;
    this.routes = routes;
    this.closed = closed;
    context
        .metricGroup()
        .setPendingRecordsGauge(
            () -> open.stream().mapToLong(each -> each.rest().split().rowCount().orElse(0)).sum());
  }

  static <T> MaxComputeSourceReader<T> create(
      ScanSpec scan,
      Function<RowData, T> converter,
      @Nullable WatermarkStrategy<T> watermarks,
      SourceReaderContext context) {
    HeldWatermark<T> held =
        watermarks == null ? null : new HeldWatermark<>(watermarks, context.metricGroup());
    AtomicBoolean closed = new AtomicBoolean();
    MaxCompute service = MaxCompute.connect(scan.settings(), closed::get);
    TransferMetrics metrics =
        new TransferMetrics(
            service.stats(),
            context.metricGroup(),
            context.metricGroup().getIOMetricGroup().getNumBytesInCounter());
    metrics.reportRows();
    Queue<BatchRows> free = new ConcurrentLinkedQueue<>();
    boolean counts = scan.counts();
    RecordEmitter<BatchRecords, T, Progress> emitter =
        (fetched, output, progress) -> {
          try {
            T row =
                converter.apply(counts ? GenericRowData.of((long) fetched.step()) : fetched.row());
            if (held == null) {
              output.collect(row);
            } else {
              held.collect(row, output);
            }
          } catch (RuntimeException e) {
            // A value is converted only when the next operator asks for it.
            throw Restarts.endIfPermanent(e);
          }
          progress.emitted += fetched.step();
          progress.fingerprint = fetched.fingerprint();
          if (fetched.isLastRecord()) {
            metrics.countBytes();
          }
        };
    return new MaxComputeSourceReader<>(
        () -> new MaxComputeSplitReader(service, scan, free, closed::get),
        emitter,
        context,
        held,
        scan.settings().routes(),
        closed);
  }

  @Override
  public void start() {
    askIfIdle();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof RoutesEvent found) {
      routes.addAll(found.routes());
    } else if (event instanceof WatermarkEvents.Released watermark) {
      released = watermark;
      wakeUp();
    }
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
    if (held != null) {
      updateEventTime(held, output);
    }
    return super.pollNext(output);
  }

  /**
   * The held watermark is stored in the splits. A reader that has none stores its last, empty one.
   */
  @Override
  public List<MaxComputeSplit> snapshotState(long checkpointId) {
    List<MaxComputeSplit> splits = super.snapshotState(checkpointId);
    if (held == null) {
      return splits;
    }
    long greatest = held.greatest();
    return (splits.isEmpty() ? Stream.ofNullable(lastFinished) : splits.stream())
        .map(split -> split.withWatermark(greatest))
        .toList();
  }

  @Override
  protected void onSplitFinished(Map<String, Progress> finished) {
    for (Progress progress : finished.values()) {
      open.remove(progress);
      lastFinished = progress.rest();
    }
    askIfIdle();
  }

  @Override
  protected Progress initializedState(MaxComputeSplit range) {
    Progress progress = new Progress(range);
    open.add(progress);
    caughtUp = false;
    if (held != null) {
      held.emitWatermark(new Watermark(range.watermark()));
    }
    return progress;
  }

  @Override
  protected MaxComputeSplit toSplitType(String splitId, Progress progress) {
    return progress.rest();
  }

  @Override
  public void close() throws Exception {
    closed.set(true);
    idleCheck.cancel(false);
    super.close();
  }

  private void askIfIdle() {
    if (getNumberOfCurrentlyAssignedSplits() == 0) {
      if (held != null) {
        context.sendSourceEventToCoordinator(new WatermarkEvents.Proposed(held.greatest()));
      }
      context.sendSplitRequest();
    }
  }

  /**
   * A reader without work holds nothing back, since it emits the same watermark as the others. It
   * is marked idle only by the strategy's own timeout: Flink does not wait for an idle reader, so
   * another's watermark could overtake its next rows on the network.
   */
  private void updateEventTime(HeldWatermark<T> watermark, ReaderOutput<T> output) {
    if (released != null) {
      output.emitWatermark(new Watermark(released.watermark()));
      released = null;
      caughtUp = open.isEmpty();
      // A watermark makes the output active.
      output.markActive();
      idle = false;
    }
    if (!caughtUp) {
      if (idle) {
        output.markActive();
        idle = false;
      }
    } else if (!idle && watermark.hasTimedOut()) {
      output.markIdle();
      idle = true;
    } else if (!idle && idleCheck.isDone()) {
      idleCheck =
          new CompletableFuture<Void>()
              .completeOnTimeout(null, IDLE_CHECK_MILLIS, TimeUnit.MILLISECONDS);
      idleCheck.thenRun(this::wakeUp);
    }
  }

  /** Only a poll may emit, and Flink polls only a reader that says it has something. */
  private void wakeUp() {
    splitFetcherManager.getQueue().notifyAvailable();
  }
}
