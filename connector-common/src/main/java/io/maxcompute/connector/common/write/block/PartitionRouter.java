package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds each row's partition, checking every distinct set of values only once.
 *
 * <p>The partition of an auto-partitioned table is known only once the row's time is written. Such
 * a row is therefore built in a scratch batch, and copied when it ends.
 */
public final class PartitionRouter {
  private final WriteSpec spec;
  private final Function<PartitionSpec, BatchBuilder> rows;
  private final @Nullable TimePartitioning time;
  private final @Nullable BatchBuilder scratch;
  private final int timeColumn;
  private final @Nullable PartitionSpec fixedPartition;
  private final Map<List<? extends @Nullable String>, PartitionSpec> checked = new HashMap<>();
  private PartitionSpec partition = PartitionSpec.NONE;
  private @Nullable String givenValue;

  /**
   * @param columns those that the caller writes, beginning with the table's data columns
   * @param rows begins a row of the given partition
   */
  public PartitionRouter(
      WriteSpec spec,
      List<Column> columns,
      long maxFieldSize,
      Function<PartitionSpec, BatchBuilder> rows) {
    this.spec = spec;
    this.rows = rows;
    time = TimePartitioning.of(spec.table()).orElse(null);
    scratch = time == null ? null : new BatchBuilder(columns, maxFieldSize);
    timeColumn = time == null ? -1 : Columns.indexOf(columns, time.column());
    fixedPartition = spec.dynamicColumns().isEmpty() ? spec.fixed() : null;
  }

  /** As {@link RowSink#beginRow}. */
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    if (scratch != null) {
      givenValue =
          fixedPartition == null ? dynamicValues.get(0) : fixedPartition.value(key().name());
      return scratch;
    }
    partition = fixedPartition == null ? route(dynamicValues) : fixedPartition;
    return rows.apply(partition);
  }

  /**
   * Returns the row's partition. The row is then the unfinished one of that partition's builder.
   *
   * @param isDelete a delete needs only its key, so it may name its partition without a time
   */
  public PartitionSpec place(boolean isDelete) {
    if (time == null || scratch == null) {
      return partition;
    }
    scratch.endRow();
    try {
      Batch row = scratch.batch();
      Object instant = row.column(timeColumn).get(0);
      String value =
          isDelete && instant == null && givenValue != null ? givenValue : time.valueOf(instant);
      if (givenValue != null && !givenValue.equals(value)) {
        throw new BadValueException(
            key().name(),
            key().type(),
            "'" + givenValue + "'",
            "%s generates this key as %s, which in UTC is '%s' for %s. Leave the key out, or give NULL"
                .formatted(spec.table().id(), time.toSql(), value, instant));
      }
      partition = fixedPartition == null ? route(List.of(value)) : fixedPartition;
      BatchBuilder placed = rows.apply(partition);
      for (int i = 0; i < row.columns().size(); i++) {
        placed.copy(i, row.column(i), 0);
      }
      return partition;
    } finally {
      scratch.reset();
    }
  }

  private Column key() {
    return spec.table().partitionColumns().get(0);
  }

  private PartitionSpec route(List<? extends @Nullable String> dynamicValues) {
    PartitionSpec routed = checked.get(dynamicValues);
    if (routed == null) {
      routed = spec.partitionOf(dynamicValues);
      checked.put(new ArrayList<>(dynamicValues), routed);
    }
    return routed;
  }
}
