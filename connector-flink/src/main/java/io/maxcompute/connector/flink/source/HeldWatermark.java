package io.maxcompute.connector.flink.source;

import java.lang.reflect.Proxy;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.clock.SystemClock;

/**
 * Runs the user's watermark strategy over one reader's rows, and keeps its watermark back. Neither
 * partitions nor their rows come in the order of time, so only the enumerator knows when it holds.
 */
final class HeldWatermark<T> implements WatermarkOutput {
  private final TimestampAssigner<T> timestamps;
  private final WatermarkGenerator<T> generator;
  private long greatest = Long.MIN_VALUE;
  private boolean timedOut;

  HeldWatermark(WatermarkStrategy<T> strategy, MetricGroup metrics) {
    timestamps = strategy.createTimestampAssigner(() -> metrics);
    generator = strategy.createWatermarkGenerator(generatorContext(metrics));
  }

  void collect(T row, SourceOutput<T> output) {
    long timestamp = timestamps.extractTimestamp(row, TimestampAssigner.NO_TIMESTAMP);
    generator.onEvent(row, timestamp, this);
    // On Flink 1.20.0, the generator of a SQL table remembers only its last row.
    generator.onPeriodicEmit(this);
    timedOut = false;
    output.collect(row, timestamp);
  }

  /** The greatest watermark that the strategy has called for. */
  long greatest() {
    generator.onPeriodicEmit(this);
    return greatest;
  }

  /** Whether the strategy has an idle timeout, and no row has come for that long. */
  boolean hasTimedOut() {
    generator.onPeriodicEmit(this);
    return timedOut;
  }

  @Override
  public void emitWatermark(Watermark watermark) {
    greatest = Math.max(greatest, watermark.getTimestamp());
  }

  @Override
  public void markIdle() {
    timedOut = true;
  }

  @Override
  public void markActive() {
    timedOut = false;
  }

  /** A proxy, because the context's second method returns a type that Flink 1.20.0 lacks. */
  private static WatermarkGeneratorSupplier.Context generatorContext(MetricGroup metrics) {
    Class<WatermarkGeneratorSupplier.Context> type = WatermarkGeneratorSupplier.Context.class;
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getMetricGroup" -> metrics;
                  case "getInputActivityClock" -> SystemClock.getInstance();
                  default -> method.invoke(metrics, arguments);
                }));
  }
}
