package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.config.OptionException;
import java.util.Map;
import org.apache.flink.table.catalog.StagedTable;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.connector.source.ScanTableSource;

/**
 * Fails when Flink first uses it. When a factory fails instead, Flink prints every option, and
 * hides only the values of keys that it knows to be secret.
 */
record RefusedTable(OptionException reason)
    implements ScanTableSource,
        DynamicTableSink,
        SupportsPartitioning,
        SupportsOverwrite,
        SupportsTruncate,
        SupportsStaging {
  @Override
  public ChangelogMode getChangelogMode() {
    throw reason;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    throw reason;
  }

  @Override
  public ScanTableSource.ScanRuntimeProvider getScanRuntimeProvider(
      ScanTableSource.ScanContext context) {
    throw reason;
  }

  @Override
  public DynamicTableSink.SinkRuntimeProvider getSinkRuntimeProvider(
      DynamicTableSink.Context context) {
    throw reason;
  }

  @Override
  public void applyStaticPartition(Map<String, String> partition) {
    throw reason;
  }

  @Override
  public void applyOverwrite(boolean overwrite) {
    throw reason;
  }

  @Override
  public void executeTruncation() {
    throw reason;
  }

  @Override
  public StagedTable applyStaging(SupportsStaging.StagingContext context) {
    throw reason;
  }

  @Override
  public RefusedTable copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "MaxCompute";
  }
}
