package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The stored sizes of one scan's partitions. Each is looked up at most once. */
public final class PartitionSizes {
  private final MaxCompute service;
  private final TableInfo table;
  private final Map<PartitionSpec, StoredSize> known = new HashMap<>();

  public PartitionSizes(MaxCompute service, TableInfo table) {
    this.service = service;
    this.table = table;
  }

  /** In the order of the partitions. */
  public synchronized List<StoredSize> of(List<PartitionSpec> partitions) {
    List<PartitionSpec> unknown =
        partitions.stream().filter(spec -> !known.containsKey(spec)).toList();
    if (!unknown.isEmpty()) {
      known.putAll(service.partitions().sizes(table, unknown));
    }
    return partitions.stream().map(spec -> Objects.requireNonNull(known.get(spec))).toList();
  }
}
