package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.source.LookupInput;
import io.maxcompute.connector.flink.source.MaxComputeSource;
import io.maxcompute.connector.flink.source.PartitionFilter;
import io.maxcompute.connector.flink.source.Scan;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.lookup.FullCachingLookupProvider;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/**
 * A source whose partitions are listed while the job runs, as a stream and a lookup need. It never
 * lets the planner fix them, which would leave out every partition added later.
 */
class MaxComputeTableSource
    implements ScanTableSource,
        LookupTableSource,
        SupportsProjectionPushDown,
        SupportsFilterPushDown {
  final Configuration options;
  Scan scan;

  MaxComputeTableSource(Scan scan, Configuration options) {
    this.scan = scan;
    this.options = options;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanTableSource.ScanRuntimeProvider getScanRuntimeProvider(
      ScanTableSource.ScanContext context) {
    return SourceProvider.of(
        MaxComputeSource.of(scan),
        options.getOptional(FactoryUtil.SOURCE_PARALLELISM).orElse(null));
  }

  @Override
  public LookupTableSource.LookupRuntimeProvider getLookupRuntimeProvider(
      LookupTableSource.LookupContext context) {
    if (scan.pruning().listed() != null) {
      throw new OptionException(
          "Cannot look up in "
              + scan.relation()
              + ": Flink has fixed its partitions, so a reload would miss new ones."
              + " Set 'lookup.cache' = 'FULL' on the table.");
    }
    return FullCachingLookupProvider.of(
        InputFormatProvider.of(new LookupInput(scan)), LookupCaching.trigger(options));
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] fields, DataType produced) {
    scan = scan.withFields((RowType) produced.getLogicalType());
  }

  /** Flink evaluates every filter again, so these only save work. */
  @Override
  public SupportsFilterPushDown.Result applyFilters(List<ResolvedExpression> filters) {
    List<Column> keys = partitionColumns();
    scan = scan.withPruning(scan.pruning().withFilter(PartitionFilter.of(filters, keys)));
    return SupportsFilterPushDown.Result.of(
        filters.stream().filter(filter -> PartitionFilter.understands(filter, keys)).toList(),
        filters);
  }

  @Override
  public DynamicTableSource copy() {
    return new MaxComputeTableSource(scan, options);
  }

  @Override
  public String asSummaryString() {
    return "MaxCompute";
  }

  final List<Column> partitionColumns() {
    Relation relation = scan.relation();
    return relation == null ? List.of() : relation.partitionColumns();
  }
}
