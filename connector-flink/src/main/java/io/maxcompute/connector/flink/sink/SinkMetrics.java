package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.stream.WriterReport;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.TransferMetrics;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;

/** Flink's standard sink metrics, and the connector's own. */
final class SinkMetrics {
  private final Counter rows;
  private final Counter errors;
  private final Counter bytes;
  private final TransferMetrics transfer;
  private volatile long lastSendMillis;

  SinkMetrics(MaxCompute service, SinkWriterMetricGroup group) {
    rows = group.getNumRecordsSendCounter();
    errors = group.getNumRecordsSendErrorsCounter();
    bytes = group.getNumBytesSendCounter();
    transfer = new TransferMetrics(service.stats(), group, bytes);
    group.setCurrentSendTimeGauge(() -> lastSendMillis);
  }

  /** For an operator that sends rows and is not the sink's own writer. */
  SinkMetrics(MaxCompute service, OperatorMetricGroup group) {
    rows = group.counter("numRecordsSend");
    errors = group.counter("numRecordsSendErrors");
    bytes = group.counter("numBytesSend");
    transfer = new TransferMetrics(service.stats(), group, bytes);
    group.gauge("currentSendTime", () -> lastSendMillis);
  }

  void countRow() {
    rows.inc();
  }

  /**
   * @param since when the oldest row came that this operator holds
   */
  void showBacklog(LongSupplier since, LongSupplier spooledBytes) {
    transfer.gauge("oldestUnpublishedMillis", () -> WriterReport.age(since.getAsLong()));
    transfer.gauge("spooledBytes", spooledBytes);
  }

  void showPendingSessions(LongSupplier count) {
    transfer.gauge("pendingSessions", count);
  }

  /** Times an upload that the task waits for. */
  <R> R sending(Supplier<R> upload) {
    long start = System.nanoTime();
    long before = bytes.getCount();
    try {
      return counted(upload);
    } finally {
      if (bytes.getCount() > before) {
        lastSendMillis = Duration.ofNanos(System.nanoTime() - start).toMillis();
      }
    }
  }

  void sendingAll(Runnable uploads) {
    sending(asSupplier(uploads));
  }

  /** Counts the bytes and the failure of work that may upload. */
  void counting(Runnable work) {
    counted(asSupplier(work));
  }

  private static Supplier<Boolean> asSupplier(Runnable work) {
    return () -> {
      work.run();
      return true;
    };
  }

  private <R> R counted(Supplier<R> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      errors.inc();
      throw Restarts.endIfPermanent(e);
    } finally {
      transfer.countBytes();
    }
  }
}
