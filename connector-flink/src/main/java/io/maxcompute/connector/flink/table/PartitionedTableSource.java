package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.flink.convert.KeyValues;
import io.maxcompute.connector.flink.source.ScanSpec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;

/** A source that is read once, so the planner may fix the list of its partitions. */
final class PartitionedTableSource extends MaxComputeTableSource
    implements SupportsPartitionPushDown {
  PartitionedTableSource(ScanSpec scan, TableOptions options) {
    super(scan, options);
  }

  /**
   * An empty answer makes Flink ask the catalog, which gets the filters and can narrow the listing.
   */
  @Override
  public Optional<List<Map<String, String>>> listPartitions() {
    if (options.catalog != null
        && options.hinted.keySet().stream().allMatch(PartitionedTableSource::leavesPartitions)) {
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
                        scan.partitionColumns(), partition, key -> asDeclared(key, names)))
            .toList());
  }

  @Override
  public void applyPartitions(List<Map<String, String>> remaining) {
    List<PartitionSpec> partitions =
        remaining.stream()
            .map(each -> KeyValues.fromPlanner(scan.partitionColumns(), each))
            .toList();
    scan = scan.withPruning(scan.pruning().withListed(partitions));
  }

  @Override
  MaxComputeTableSource withSameScan() {
    return new PartitionedTableSource(scan, options);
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
