package io.maxcompute.connector.common.write.partition;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.commit.ListText;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Finds the stored partitions that rows go into. A value may be there under another spelling, as
 * {@code 1} is in {@code hh=01}.
 */
public final class TargetPartitions {
  private TargetPartitions() {}

  /** The stored partition for one, which is created if it is missing. */
  public static TablePartition prepare(
      MaxCompute service, WriteSpec spec, PartitionSpec partition) {
    return new TablePartition(
        spec.table().id(),
        Objects.requireNonNull(prepare(service, spec, List.of(partition)).get(partition)));
  }

  /** Returns the stored name for each of the partitions, and creates those that are missing. */
  public static Map<PartitionSpec, PartitionSpec> prepare(
      MaxCompute service, WriteSpec spec, Collection<PartitionSpec> partitions) {
    DoneMarkers.checkFit(service, spec, partitions);
    TableInfo table = spec.table();
    Map<PartitionSpec, List<PartitionSpec>> spellings =
        needsListing(service, table, partitions)
            ? service.partitions().entries(table, spec.fixed()).stream()
                .map(Partitions.Entry::spec)
                .collect(Collectors.groupingBy(table::canonical))
            : Map.of();
    Map<PartitionSpec, PartitionSpec> stored = new LinkedHashMap<>();
    for (PartitionSpec partition : partitions) {
      List<PartitionSpec> found = spellings.getOrDefault(partition, List.of(partition));
      if (found.size() > 1 && table.kind() == TableInfo.Kind.DELTA) {
        throw new MaxComputeException(
                "Cannot upsert into %s: the partitions %s have the same values, so a key could be in either. Overwrite them, which leaves the rows in one."
                    .formatted(table.id(), ListText.full(found)))
            .permanent();
      }
      stored.put(partition, found.contains(partition) ? partition : found.get(0));
    }
    service
        .ddl()
        .addPartitions(
            table.id(),
            partitions.stream().filter(partition -> !spellings.containsKey(partition)).toList());
    return stored;
  }

  /**
   * A listing can be slow, so it is skipped if the partitions exist as spelt. A Delta table always
   * needs it, to find a second spelling.
   */
  private static boolean needsListing(
      MaxCompute service, TableInfo table, Collection<PartitionSpec> partitions) {
    return !partitions.isEmpty()
        && table.partitionColumns().stream().anyMatch(PartitionValues::hasSeveralSpellings)
        && (table.kind() == TableInfo.Kind.DELTA
            || Threads.callEach(
                    List.copyOf(partitions),
                    each -> service.partitions().exists(new TablePartition(table.id(), each)))
                .contains(false));
  }
}
