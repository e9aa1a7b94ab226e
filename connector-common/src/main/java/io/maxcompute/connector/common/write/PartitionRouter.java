package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds each row's partition, checking every distinct set of values only once. */
public final class PartitionRouter {
  private final WriteSpec spec;
  private final @Nullable PartitionSpec only;
  private final Map<List<? extends @Nullable String>, PartitionSpec> seen = new HashMap<>();

  public PartitionRouter(WriteSpec spec) {
    this.spec = spec;
    only = spec.dynamicColumns().isEmpty() ? spec.fixed() : null;
  }

  public PartitionSpec route(List<? extends @Nullable String> dynamicValues) {
    if (only != null) {
      return only;
    }
    PartitionSpec partition = seen.get(dynamicValues);
    if (partition == null) {
      partition = spec.partitionOf(dynamicValues);
      seen.put(new ArrayList<>(dynamicValues), partition);
    }
    return partition;
  }
}
