package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds each partition's rows in the result of a SELECT over several, by reading only its keys. A
 * result keeps its order within its session, so each file can then be written, and resumed, from
 * ranges of rows.
 */
final class PartitionRuns {
  /** Each run costs a request. */
  private static final int MOST_RUNS_PER_PARTITION = 64;

  private final List<Column> keys;
  private final Map<PartitionSpec, List<ReadSplit>> runs = new HashMap<>();
  private long runsLeft;

  private PartitionRuns(List<Column> keys, int partitions) {
    this.keys = keys;
    runsLeft = (long) MOST_RUNS_PER_PARTITION * partitions;
  }

  /**
   * Empty if the result mixes its partitions too much for that.
   *
   * @param columns those of the splits, with every partition key among them
   */
  static Optional<Map<PartitionSpec, List<ReadSplit>>> find(
      MaxCompute service,
      TableInfo table,
      List<Column> columns,
      List<ReadSplit> splits,
      int partitions) {
    List<Column> keys = columns.stream().filter(table.partitionColumns()::contains).toList();
    PartitionRuns found = new PartitionRuns(keys, partitions);
    try (ScanReader reader = new ScanReader(service, keys)) {
      for (ReadSplit split : splits) {
        if (!found.read(reader, (RowRange) split)) {
          return Optional.empty();
        }
      }
    }
    Map<PartitionSpec, List<ReadSplit>> byPartition = new HashMap<>();
    found.runs.forEach(
        (values, ranges) -> byPartition.put(table.canonical(table.inKeyOrder(values)), ranges));
    return Optional.of(byPartition);
  }

  private boolean read(ScanReader reader, RowRange split) {
    reader.open(
        new RowRange(
            split.source(),
            split.sessionId(),
            split.start(),
            split.end(),
            16L * keys.size(),
            false));
    Batch batch = new Batch(keys);
    PartitionSpec current = null;
    long start = 0;
    long passed = 0;
    while (runsLeft > 0 && reader.next(batch)) {
      for (int row = 0; row < batch.rowCount(); row++, passed++) {
        if (current == null || !isIn(current, batch, row)) {
          add(current, split.after(start).first(passed - start));
          current = partitionOf(batch, row);
          start = passed;
        }
      }
    }
    add(current, split.after(start));
    return runsLeft >= 0 && passed == split.rows();
  }

  private void add(@Nullable PartitionSpec partition, ReadSplit run) {
    if (partition != null) {
      runs.computeIfAbsent(partition, unused -> new ArrayList<>()).add(run);
      runsLeft--;
    }
  }

  private boolean isIn(PartitionSpec partition, Batch batch, int row) {
    for (int i = 0; i < keys.size(); i++) {
      if (!text(batch.column(i), row).equals(partition.value(keys.get(i).name()))) {
        return false;
      }
    }
    return true;
  }

  private PartitionSpec partitionOf(Batch batch, int row) {
    PartitionSpec partition = PartitionSpec.NONE;
    for (int i = 0; i < keys.size(); i++) {
      partition = partition.with(keys.get(i).name(), text(batch.column(i), row));
    }
    return partition;
  }

  private static String text(Vector key, int row) {
    if (key.isNull(row)) {
      throw new MaxComputeException(
          "Cannot tell the partition of a row: SQL gave NULL for its key %s. Download the partitions one by one."
              .formatted(key.path()));
    }
    return switch (key.type().kind()) {
      case TINYINT -> Byte.toString(key.getByte(row));
      case SMALLINT -> Short.toString(key.getShort(row));
      case INT -> Integer.toString(key.getInt(row));
      case BIGINT -> Long.toString(key.getLong(row));
      default -> key.getString(row);
    };
  }
}
