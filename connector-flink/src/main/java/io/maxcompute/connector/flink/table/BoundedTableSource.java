package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.flink.source.Scan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.source.DynamicTableSource;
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
  private final boolean catalogLists;

  BoundedTableSource(Scan scan, Configuration options, boolean catalogLists) {
    super(scan, options);
    this.catalogLists = catalogLists;
  }

  /** Flink tells only a catalog the filters, with which it can narrow the listing on the server. */
  @Override
  public Optional<List<Map<String, String>>> listPartitions() {
    if (catalogLists) {
      return Optional.empty();
    }
    List<String> names = scan.fields().getFieldNames();
    return Optional.of(
        Objects.requireNonNull(scan.relation())
            .partitions(MaxCompute.connect(scan.settings()), PartitionSpec.NONE)
            .stream()
            .map(partition -> withDeclaredKeys(partition, names))
            .toList());
  }

  @Override
  public void applyPartitions(List<Map<String, String>> remaining) {
    TableInfo table = ((Relation.Table) Objects.requireNonNull(scan.relation())).info();
    scan =
        scan.withPruning(
            scan.pruning()
                .withListed(
                    remaining.stream().map(PartitionSpec::of).map(table::inKeyOrder).toList()));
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
  public DynamicTableSource copy() {
    return new BoundedTableSource(scan, options, catalogLists);
  }

  /** The planner looks keys up in the case that the user declared. */
  private static Map<String, String> withDeclaredKeys(
      PartitionSpec partition, List<String> declared) {
    Map<String, String> values = new LinkedHashMap<>();
    partition
        .values()
        .forEach(
            (key, value) ->
                values.put(
                    declared.stream().filter(key::equalsIgnoreCase).findFirst().orElse(key),
                    value));
    return values;
  }
}
