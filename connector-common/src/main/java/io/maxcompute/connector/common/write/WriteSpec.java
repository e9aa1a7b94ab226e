package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job writes. Making one checks it and sends nothing, so it is safe under EXPLAIN.
 *
 * @param fixed the partition values that all rows share. Each row brings the others.
 */
public record WriteSpec(TableInfo table, PartitionSpec fixed, WriteMode mode)
    implements Serializable {
  /**
   * {@code statementPartition} is what the SQL fixes, in addition to the {@code partition} option.
   */
  public static WriteSpec of(
      Settings settings, TableInfo table, PartitionSpec statementPartition, WriteMode mode) {
    checkWritable(settings, table);
    PartitionSpec fixed = fixedPartition(settings, table, statementPartition);
    boolean oneTarget = fixed.size() == table.partitionColumns().size();
    return new WriteSpec(
        table,
        fixed,
        oneTarget && mode == WriteMode.OVERWRITE_DYNAMIC ? WriteMode.OVERWRITE : mode);
  }

  /** The values that the {@code partition} option and the statement fix together. */
  public static PartitionSpec fixedPartition(
      Settings settings, TableInfo table, PartitionSpec statementPartition) {
    PartitionSpec fixed =
        table.writablePartition(
            settings.find(Options.PARTITION).map(PartitionSpec::parse).orElse(PartitionSpec.NONE));
    for (Map.Entry<String, String> entry :
        table.writablePartition(statementPartition).values().entrySet()) {
      String option = fixed.get(entry.getKey());
      if (option != null && !option.equals(entry.getValue())) {
        throw new OptionException(
            "Cannot write to partition "
                + statementPartition
                + " of "
                + table.id()
                + ": the 'partition' option says "
                + fixed
                + ". Give one of them.");
      }
      fixed = fixed.with(entry.getKey(), entry.getValue());
    }
    return table.inKeyOrder(fixed);
  }

  /** The partition keys whose values come with each row, in table order. */
  public List<Column> dynamicColumns() {
    return table.partitionColumns().stream().filter(key -> fixed.get(key.name()) == null).toList();
  }

  public boolean overwrites() {
    return mode != WriteMode.APPEND;
  }

  /** Whether the engine must send all rows of a partition to one task. */
  public boolean needsClustering(Settings settings) {
    return settings.get(Options.SINK_MODE) == Options.SinkMode.DIRECT
        && !dynamicColumns().isEmpty();
  }

  /** The partition of a row with these values of {@link #dynamicColumns}. Refuses unsafe values. */
  public PartitionSpec partitionOf(List<? extends @Nullable String> dynamicValues) {
    PartitionSpec partition = PartitionSpec.NONE;
    int next = 0;
    for (Column key : table.partitionColumns()) {
      String value = fixed.get(key.name());
      partition =
          partition.with(
              key.name(),
              value == null
                  ? PartitionValues.checkWritable(key, dynamicValues.get(next++))
                  : value);
    }
    return partition;
  }

  /** Refuses a table that takes no upload sessions, for writes that cannot be staged. */
  public void checkUploadable(String remedy) {
    if (needsSql()) {
      throw new MaxComputeException(
          "Cannot upload to "
              + table.id()
              + ": Tunnel cannot write this to a "
              + table.kind()
              + " table. "
              + remedy);
    }
  }

  boolean needsSql() {
    return table.kind() == TableInfo.Kind.CLUSTERED || table.kind() == TableInfo.Kind.DELTA;
  }

  private static void checkWritable(Settings settings, TableInfo table) {
    if (table.kind() == TableInfo.Kind.VIEW
        || table.kind() == TableInfo.Kind.MATERIALIZED_VIEW
        || table.kind() == TableInfo.Kind.EXTERNAL) {
      throw new MaxComputeException(
          "Cannot write to "
              + table.id()
              + ": Tunnel cannot write a view or an external table ("
              + table.kind()
              + "). Write to a table that MaxCompute stores.");
    }
    for (Column column : table.columns()) {
      if (!column.type().isSupported()) {
        throw new MaxComputeException(
            "Cannot write to "
                + table.id()
                + ": column "
                + column.name()
                + " has type "
                + column.type().toSql()
                + ", which is not supported. Write to a table without it, and copy the rows in SQL.");
      }
    }
    FormatChoice.of(settings, table.columns());
    if (settings.get(Options.DONE_MARKER)) {
      List<Column> keys = table.partitionColumns();
      if (keys.isEmpty() || PartitionValues.isInteger(keys.get(keys.size() - 1))) {
        throw new OptionException(
            "Cannot use 'sink.done-marker' on "
                + table.id()
                + ": its last partition key must hold text");
      }
    }
  }
}
