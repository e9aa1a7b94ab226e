package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.config.TunnelRoutes;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.TransferMetrics;
import io.maxcompute.connector.flink.convert.BatchRows;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;

/** Emits rows and counts them, so that a checkpoint holds each split from its next row on. */
final class MaxComputeSourceReader<T>
    extends SingleThreadMultiplexSourceReaderBase<
        BatchRecords, T, MaxComputeSplit, MaxComputeSourceReader.Progress> {
  static final class Progress {
    final MaxComputeSplit range;
    long emitted;

    Progress(MaxComputeSplit range) {
      this.range = range;
    }
  }

  private final TunnelRoutes routes;
  private final AtomicBoolean closed;
  private final Set<Progress> open = ConcurrentHashMap.newKeySet();

  private MaxComputeSourceReader(
      Supplier<SplitReader<BatchRecords, MaxComputeSplit>> fetchers,
      RecordEmitter<BatchRecords, T, Progress> emitter,
      SourceReaderContext context,
      TunnelRoutes routes,
      AtomicBoolean closed) {
    super(fetchers, emitter, context.getConfiguration(), context);
    this.routes = routes;
    this.closed = closed;
    context
        .metricGroup()
        .setPendingRecordsGauge(
            () ->
                open.stream()
                    .mapToLong(each -> each.range.split().after(each.emitted).rowCount().orElse(0))
                    .sum());
  }

  static <T> MaxComputeSourceReader<T> create(
      ScanSpec scan, Function<RowData, T> converter, SourceReaderContext context) {
    AtomicBoolean closed = new AtomicBoolean();
    MaxCompute service = MaxCompute.connect(scan.settings(), closed::get);
    TransferMetrics metrics =
        new TransferMetrics(
            service.stats(),
            context.metricGroup(),
            context.metricGroup().getIOMetricGroup().getNumBytesInCounter());
    Queue<BatchRows> free = new ConcurrentLinkedQueue<>();
    boolean counts = scan.counts();
    RecordEmitter<BatchRecords, T, Progress> emitter =
        (fetched, output, progress) -> {
          try {
            output.collect(
                converter.apply(counts ? GenericRowData.of((long) fetched.step()) : fetched.row()));
          } catch (RuntimeException e) {
            // A value is converted only when the next operator asks for it.
            throw Restarts.endIfPermanent(e);
          }
          progress.emitted += fetched.step();
          if (fetched.isLastRecord()) {
            metrics.countBytes();
          }
        };
    return new MaxComputeSourceReader<>(
        () -> new MaxComputeSplitReader(service, scan, free, closed::get),
        emitter,
        context,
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
    }
  }

  @Override
  protected void onSplitFinished(Map<String, Progress> finished) {
    finished.values().forEach(open::remove);
    askIfIdle();
  }

  @Override
  protected Progress initializedState(MaxComputeSplit range) {
    Progress progress = new Progress(range);
    open.add(progress);
    return progress;
  }

  @Override
  protected MaxComputeSplit toSplitType(String splitId, Progress progress) {
    return progress.range.after(progress.emitted);
  }

  @Override
  public void close() throws Exception {
    closed.set(true);
    super.close();
  }

  private void askIfIdle() {
    if (getNumberOfCurrentlyAssignedSplits() == 0) {
      context.sendSplitRequest();
    }
  }
}
