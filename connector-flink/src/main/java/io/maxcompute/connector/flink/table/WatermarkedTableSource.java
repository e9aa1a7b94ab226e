package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.flink.source.MaxComputeSource;
import io.maxcompute.connector.flink.source.ScanSpec;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A source that makes its table's watermarks itself, because only it knows which rows are unread.
 */
final class WatermarkedTableSource extends MaxComputeTableSource
    implements SupportsWatermarkPushDown {
  /** Taking the watermark removes an operator, and Flink derives a SQL job's ids from its shape. */
  static final ConfigOption<Boolean> PUSHDOWN =
      ConfigOptions.key("scan.watermark-pushdown")
          .booleanType()
          .defaultValue(true)
          .withDescription(
              "Whether the source holds the watermark back until it has read every partition that is ready");

  private @Nullable WatermarkStrategy<RowData> watermarks;

  WatermarkedTableSource(ScanSpec scan, TableOptions options) {
    super(scan, options);
  }

  @Override
  public void applyWatermark(WatermarkStrategy<RowData> strategy) {
    watermarks = strategy;
  }

  @Override
  MaxComputeSource<RowData> source() {
    return watermarks == null ? super.source() : super.source().withWatermarks(watermarks);
  }

  @Override
  MaxComputeTableSource withSameScan() {
    WatermarkedTableSource copy = new WatermarkedTableSource(scan, options);
    copy.watermarks = watermarks;
    return copy;
  }
}
