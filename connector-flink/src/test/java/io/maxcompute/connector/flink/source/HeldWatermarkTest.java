package io.maxcompute.connector.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.connector.testutils.source.reader.TestingReaderOutput;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;

class HeldWatermarkTest {
  /** Behaves as the generator of a SQL table does on Flink 1.20.0. */
  private static final class LastRowOnly implements WatermarkGenerator<Long> {
    private long last = Long.MIN_VALUE;

    @Override
    public void onEvent(Long time, long timestamp, WatermarkOutput output) {
      last = time;
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      output.emitWatermark(new Watermark(last));
    }
  }

  @Test
  void theGreatestCountsEvenIfTheGeneratorForgetsIt() {
    HeldWatermark<Long> held =
        new HeldWatermark<>(context -> new LastRowOnly(), new UnregisteredMetricsGroup());

    List.of(23L, 1L, 5L).forEach(time -> held.collect(time, new TestingReaderOutput<>()));

    assertThat(held.greatest()).isEqualTo(23);
  }
}
