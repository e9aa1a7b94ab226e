package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.http.TransferStats;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** Reports what a task's requests cost, beside Flink's standard metrics. */
public final class TransferMetrics {
  private final TransferStats stats;
  private final Counter wireBytes;
  private final MetricGroup own;
  private long reported;

  public TransferMetrics(TransferStats stats, MetricGroup group, Counter wireBytes) {
    this.stats = stats;
    this.wireBytes = wireBytes;
    own = group.addGroup("maxcompute");
    own.gauge("reopens", stats::reopens);
    own.gauge("retries", stats::retries);
    own.gauge("throttledMillis", stats::throttledMillis);
  }

  /** Adds a gauge to the connector's group. */
  public void gauge(String name, LongSupplier value) {
    own.gauge(name, value::getAsLong);
  }

  /** For a source, where the difference is what filters have skipped. */
  public void reportRows() {
    own.gauge("rowsPlanned", stats::rowsPlanned);
    own.gauge("rowsReceived", stats::rowsReceived);
  }

  /** Adds the bytes since the last call to the standard counter. */
  public void countBytes() {
    long total = stats.wireBytes();
    wireBytes.inc(total - reported);
    reported = total;
  }
}
