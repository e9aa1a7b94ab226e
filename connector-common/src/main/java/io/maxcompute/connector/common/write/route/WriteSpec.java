package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Operation;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job writes. Making one checks it and sends nothing, so it is safe under EXPLAIN.
 *
 * @param fixed the partition values that all rows share. Each row brings the others.
 * @param nullPartition the value that stands for NULL and the empty string; null refuses them
 * @param change null unless it is an UPDATE, a DELETE or a MERGE on a Delta table
 */
public record WriteSpec(
    TableInfo table,
    PartitionSpec fixed,
    WriteMode mode,
    @Nullable String nullPartition,
    @Nullable RowChange change)
    implements Serializable {
  /** An append to any partition of the table. */
  public static WriteSpec appending(TableInfo table) {
    return new WriteSpec(table, PartitionSpec.NONE, WriteMode.APPEND, null, null);
  }

  /**
   * {@code statementPartition} is what the SQL fixes, in addition to the {@code partition} option.
   */
  public static WriteSpec of(
      Settings settings, TableInfo table, PartitionSpec statementPartition, WriteMode mode) {
    checkWritable(settings, table, mode);
    PartitionSpec fixed = fixedPartition(settings, table, statementPartition);
    boolean oneTarget = fixed.size() == table.partitionColumns().size();
    return new WriteSpec(
        table,
        fixed,
        oneTarget && mode == WriteMode.OVERWRITE_DYNAMIC ? WriteMode.OVERWRITE : mode,
        null,
        null);
  }

  /**
   * Applies {@code sink.null-partition}. An engine that gives each partition to one writer must
   * then shuffle by {@link #orNullPartition}, since several values now mean the same partition.
   */
  public WriteSpec withNullPartition(Settings settings) {
    return new WriteSpec(
        table, fixed, mode, settings.find(Options.NULL_PARTITION).orElse(null), change);
  }

  /** The value itself, or the one that stands for it. */
  public @Nullable String orNullPartition(Column key, @Nullable String value) {
    return nullPartition != null
            && (value == null || PartitionValues.canonical(key, value).isEmpty())
        ? nullPartition
        : value;
  }

  /** Turns an append to a Delta table into a change of its rows. */
  public WriteSpec changing(RowChange rows) {
    return new WriteSpec(table, fixed, mode, nullPartition, rows);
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

  /** The kind of write, for {@link Settings#forOperation}. */
  public Operation operation(boolean streaming) {
    if (change != null) {
      return Operation.ROW_CHANGE;
    }
    if (table.kind() != TableInfo.Kind.DELTA) {
      Operation stream = overwrites() ? Operation.STREAM_OVERWRITE : Operation.STREAM_APPEND;
      return streaming ? stream : Operation.BATCH_WRITE;
    }
    if (overwrites()) {
      return streaming ? Operation.STREAM_DELTA_OVERWRITE : Operation.BATCH_DELTA_OVERWRITE;
    }
    return streaming ? Operation.STREAM_UPSERT : Operation.BATCH_UPSERT;
  }

  /** Whether the engine must send all rows of a partition to one task. */
  public boolean needsClustering(Settings settings) {
    return sinkMode(settings) == Options.SinkMode.DIRECT && !dynamicColumns().isEmpty();
  }

  /**
   * The dynamic keys to shuffle by when a partition needs one writer. A generated key is left out,
   * since rows need not bring it.
   */
  public List<Column> shuffleColumns() {
    return dynamicColumns().stream().filter(key -> key.generateExpression() == null).toList();
  }

  /**
   * Refuses a table that is no longer the one planned for. Returns the columns that it has gained,
   * which get NULL.
   */
  public List<Column> checkSchema(MaxCompute service) {
    return SchemaCheck.forWrite(table, service.tables().describe(table.id()));
  }

  /**
   * Whether the write ends by adding done markers. If the option is only a default, it is ignored
   * for a table that cannot have them.
   */
  public boolean marksDone(Settings settings) {
    return settings.get(Options.DONE_MARKER) && takesDoneMarkers(table);
  }

  private static boolean takesDoneMarkers(TableInfo table) {
    List<Column> keys = table.partitionColumns();
    return !keys.isEmpty() && !PartitionValues.isInteger(keys.get(keys.size() - 1));
  }

  /** The {@code sink.mode}. If it is only a default, it is ignored where only SQL can write. */
  public Options.SinkMode sinkMode(Settings settings) {
    return needsSql() && settings.isDefault(Options.SINK_MODE)
        ? Options.SinkMode.AUTO
        : settings.get(Options.SINK_MODE);
  }

  /** Whether a batch that is no upsert goes through a temporary table, however few its tasks. */
  public boolean isStaged(Settings settings) {
    return switch (sinkMode(settings)) {
      case STAGED -> true;
      case AUTO -> !dynamicColumns().isEmpty() || needsSql();
      case DIRECT -> false;
    };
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
                  ? PartitionValues.checkWritable(
                      key, orNullPartition(key, dynamicValues.get(next++)))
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

  /** An overwrite through Tunnel may keep the old rows of a transactional table. */
  public boolean needsSql() {
    return table.kind() == TableInfo.Kind.CLUSTERED
        || table.kind() == TableInfo.Kind.DELTA
        || (table.kind() == TableInfo.Kind.TRANSACTIONAL && overwrites());
  }

  private static void checkWritable(Settings settings, TableInfo table, WriteMode mode) {
    if (table.kind().isView() || table.kind() == TableInfo.Kind.EXTERNAL) {
      throw new MaxComputeException(
          "Cannot write to "
              + table.id()
              + ": Tunnel cannot write a view or an external table ("
              + table.kind()
              + "). Write to a table that MaxCompute stores.");
    }
    if (table.kind() == TableInfo.Kind.CLUSTERED && mode == WriteMode.APPEND) {
      throw new MaxComputeException(
          "Cannot append to %s: MaxCompute only overwrites a clustered table. Overwrite the table or a partition with its old and new rows together, or append to a table that is not clustered."
              .formatted(table.id()));
    }
    for (Column column :
        TimePartitioning.of(table).isPresent() ? table.columns() : table.allColumns()) {
      if (column.generateExpression() != null) {
        throw new MaxComputeException(
            "Cannot write to %s: column %s is generated as %s, which only MaxCompute can evaluate. Write to an ordinary table, and copy the rows in SQL."
                .formatted(table.id(), column.name(), column.generateExpression()));
      }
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
    if (settings.get(Options.DONE_MARKER)
        && !settings.isDefault(Options.DONE_MARKER)
        && !takesDoneMarkers(table)) {
      throw new OptionException(
          "Cannot use 'sink.done-marker' on "
              + table.id()
              + ": its last partition key must hold text");
    }
  }
}
