package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.filter.PartitionPruner;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.convert.KeyValues;
import java.io.Serializable;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.table.connector.source.DynamicFilteringData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that the planner has left to read.
 *
 * @param listed exactly these, if the planner evaluated its filters on a listing
 * @param pruner for partitions that are listed when the job runs
 * @param dynamicKeys the keys for which the other side of a join sends its values
 */
public record PartitionPruning(
    @Nullable List<PartitionSpec> listed, PartitionPruner pruner, List<String> dynamicKeys)
    implements Serializable {
  static final PartitionPruning NONE =
      new PartitionPruning(null, new PartitionPruner(Filter.ALL, List.of()), List.of());

  public PartitionPruning withListed(List<PartitionSpec> partitions) {
    return new PartitionPruning(List.copyOf(partitions), pruner, dynamicKeys);
  }

  public PartitionPruning withPruner(PartitionPruner narrower) {
    return new PartitionPruning(listed, narrower, dynamicKeys);
  }

  public PartitionPruning withDynamicKeys(List<String> keys) {
    return new PartitionPruning(listed, pruner, List.copyOf(keys));
  }

  List<PartitionSpec> select(MaxCompute service, Relation relation, Predicate<PartitionSpec> also) {
    return (listed == null ? relation.partitions(service, pruner.equalities()) : listed)
        .stream().filter(pruner::mayMatch).filter(also).toList();
  }

  /** Keeps the partitions that can join. When the types leave any doubt, it keeps all. */
  Predicate<PartitionSpec> joining(DynamicFilteringData data, List<Column> keys) {
    RowType type = data.getRowType();
    if (type.getFieldCount() != dynamicKeys.size()) {
      return partition -> true;
    }
    return partition -> {
      GenericRowData key = new GenericRowData(dynamicKeys.size());
      for (int i = 0; i < dynamicKeys.size(); i++) {
        String value = KeyValues.of(keys.get(Columns.indexOf(keys, dynamicKeys.get(i))), partition);
        if (value == null) {
          return false;
        }
        Object field = asField(value, type.getTypeAt(i));
        if (field == null) {
          return true;
        }
        key.setField(i, field);
      }
      return data.contains(key);
    };
  }

  private static @Nullable Object asField(String value, LogicalType type) {
    try {
      return switch (type.getTypeRoot()) {
        case CHAR, VARCHAR -> StringData.fromString(value);
        case TINYINT -> Byte.valueOf(value);
        case SMALLINT -> Short.valueOf(value);
        case INTEGER -> Integer.valueOf(value);
        case BIGINT -> Long.valueOf(value);
        default -> null;
      };
    } catch (NumberFormatException e) {
      return null;
    }
  }
}
