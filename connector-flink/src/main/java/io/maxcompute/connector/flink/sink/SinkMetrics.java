package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.TransferMetrics;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;

/** Flink's standard sink metrics, and the connector's own. */
final class SinkMetrics {
  private final Counter rows;
  private final Counter errors;
  private final TransferMetrics transfer;
  private volatile long lastSendMillis;

  SinkMetrics(MaxCompute service, SinkWriterMetricGroup group) {
    rows = group.getNumRecordsSendCounter();
    errors = group.getNumRecordsSendErrorsCounter();
    transfer = new TransferMetrics(service.stats(), group, group.getNumBytesSendCounter());
    group.setCurrentSendTimeGauge(() -> lastSendMillis);
  }

  /** For an operator that writes ahead of the sink's own writer. */
  SinkMetrics(MaxCompute service, OperatorMetricGroup group) {
    rows = group.counter("numRecordsSend");
    errors = group.counter("numRecordsSendErrors");
    transfer = new TransferMetrics(service.stats(), group, group.counter("numBytesSend"));
    group.gauge("currentSendTime", () -> lastSendMillis);
  }

  void countRow() {
    rows.inc();
  }

  <R> R sending(Supplier<R> upload) {
    long start = System.nanoTime();
    try {
      return upload.get();
    } catch (RuntimeException e) {
      errors.inc();
      throw Restarts.endIfPermanent(e);
    } finally {
      lastSendMillis = Duration.ofNanos(System.nanoTime() - start).toMillis();
      transfer.countBytes();
    }
  }
}
