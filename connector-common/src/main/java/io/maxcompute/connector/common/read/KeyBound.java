package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;

/** The {@code min} or the {@code max} of a partition key. */
public record KeyBound(Column key, boolean greatest) implements Serializable {
  /**
   * Whether sorting the partitions here gives the order that an engine would. It does not for text
   * in an integer key. Nor does it for surrogates, which Java sorts differently from UTF-8, or for
   * control characters, which sort before the padding of a CHAR.
   */
  public boolean isDecidedBy(List<PartitionSpec> partitions) {
    return partitions.stream()
        .map(partition -> partition.value(key.name()))
        .allMatch(
            value ->
                PartitionValues.isOfType(key, value)
                    && value.chars().allMatch(c -> c >= ' ' && c < Character.MIN_SURROGATE));
  }

  List<PartitionSpec> fromItsEnd(List<PartitionSpec> partitions) {
    Comparator<PartitionSpec> order = PartitionValues.order(List.of(key));
    return partitions.stream().sorted(greatest ? order.reversed() : order).toList();
  }
}
