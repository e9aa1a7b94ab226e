package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.flink.convert.KeyValues;
import io.maxcompute.connector.flink.source.Scan;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsDynamicFiltering;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsStatisticReport;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.types.DataType;

/** A source that is read once, so the planner may prune, limit and count it. */
final class BoundedTableSource extends MaxComputeTableSource
    implements SupportsPartitionPushDown,
        SupportsDynamicFiltering,
        SupportsLimitPushDown,
        SupportsAggregatePushDown,
        SupportsStatisticReport {
  BoundedTableSource(Scan scan, TableOptions options) {
    super(scan, options);
  }

  /** Flink tells only a catalog the filters, with which it can narrow the listing on the server. */
  @Override
  public Optional<List<Map<String, String>>> listPartitions() {
    if (options.catalog != null
        && options.hinted.keySet().stream().allMatch(BoundedTableSource::leavesPartitions)) {
      return Optional.empty();
    }
    List<String> names = scan.fields().getFieldNames();
    return Optional.of(
        Objects.requireNonNull(scan.relation())
            .partitions(MaxCompute.connect(scan.settings()), PartitionSpec.NONE)
            .stream()
            .map(
                partition ->
                    KeyValues.toPlanner(
                        partitionColumns(), partition, key -> asDeclared(key, names)))
            .toList());
  }

  @Override
  public void applyPartitions(List<Map<String, String>> remaining) {
    List<PartitionSpec> partitions =
        remaining.stream().map(each -> KeyValues.fromPlanner(partitionColumns(), each)).toList();
    scan = scan.withPruning(scan.pruning().withListed(partitions));
  }

  /**
   * Flink's planner puts a Scala list into the operator that collects the join's values. A Flink
   * distribution can load it; an application that embeds Flink may not, and must join without
   * pruning.
   */
  @Override
  public List<String> listAcceptedFilterFields() {
    if (BoundedTableSource.class.getResource("/scala/collection/Seq.class") == null) {
      return List.of();
    }
    return scan.fields().getFieldNames().stream()
        .filter(name -> Columns.indexOf(partitionColumns(), name) >= 0)
        .toList();
  }

  @Override
  public void applyDynamicFiltering(List<String> keys) {
    scan = scan.withPruning(scan.pruning().withDynamicKeys(keys));
  }

  @Override
  public void applyLimit(long limit) {
    scan = scan.withLimit(limit);
  }

  /** Takes a lone COUNT(*), which the sessions' record counts answer. */
  @Override
  public boolean applyAggregates(
      List<int[]> groupings, List<AggregateExpression> aggregates, DataType produced) {
    boolean countsAll =
        groupings.size() == 1
            && groupings.get(0).length == 0
            && aggregates.size() == 1
            && aggregates.get(0).getFilterExpression().isEmpty()
            // The planner's classes are hidden from connectors.
            && aggregates
                .get(0)
                .getFunctionDefinition()
                .getClass()
                .getSimpleName()
                .equals("Count1AggFunction");
    if (countsAll) {
      scan = scan.counting();
    }
    return countsAll;
  }

  @Override
  public TableStats reportStatistics() {
    return scan.estimate(partition -> true)
        .map(size -> new TableStats(size.rows()))
        .orElse(TableStats.UNKNOWN);
  }

  @Override
  MaxComputeTableSource withSameScan() {
    return new BoundedTableSource(scan, options);
  }

  /** Another hint may narrow the table, or name one that the catalog does not list. */
  private static boolean leavesPartitions(String hint) {
    return hint.startsWith("scan.");
  }

  /** The planner looks keys up in the case that the user declared. */
  private static String asDeclared(String key, List<String> declared) {
    return declared.stream().filter(key::equalsIgnoreCase).findFirst().orElse(key);
  }
}
