package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Spelling;
import io.maxcompute.connector.common.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the service says about a table.
 *
 * @param columns the data columns, without the partition keys
 * @param lifecycleDays zero or less when the table never expires
 * @param properties what a {@link TableDefinition} needs, beyond the other fields, to make the same
 *     table or to refuse it
 * @param version null for the table as it is now
 */
public record TableInfo(
    TableId id,
    Kind kind,
    List<Column> columns,
    List<Column> partitionColumns,
    List<String> primaryKey,
    @Nullable String comment,
    long lifecycleDays,
    StoredSize size,
    Map<String, String> properties,
    @Nullable TableVersion version)
    implements Serializable {
  /** A table as it is now. */
  public TableInfo(
      TableId id,
      Kind kind,
      List<Column> columns,
      List<Column> partitionColumns,
      List<String> primaryKey,
      @Nullable String comment,
      long lifecycleDays,
      StoredSize size,
      Map<String, String> properties) {
    this(
        id,
        kind,
        columns,
        partitionColumns,
        primaryKey,
        comment,
        lifecycleDays,
        size,
        properties,
        null);
  }

  /** The kinds of table that Tunnel treats differently. */
  public enum Kind {
    STANDARD,
    CLUSTERED,
    /** Transactional, without a primary key. */
    TRANSACTIONAL,
    /** Transactional, with a primary key. */
    DELTA,
    EXTERNAL,
    VIEW,
    MATERIALIZED_VIEW;

    /** Whether Tunnel always downloads it. A read of any other kind may need a SELECT. */
    public boolean isDownloadable() {
      return this == STANDARD || this == CLUSTERED;
    }

    public boolean isView() {
      return this == VIEW || this == MATERIALIZED_VIEW;
    }
  }

  public boolean isPartitioned() {
    return !partitionColumns.isEmpty();
  }

  /**
   * An old version of the table. It is read like a view: only by SQL, with its partition keys as
   * plain columns. Today's list of partitions would miss those that have been dropped since.
   */
  public TableInfo asOf(TableVersion old) {
    return new TableInfo(
        id, Kind.VIEW, allColumns(), List.of(), List.of(), comment, 0, size, Map.of(), old);
  }

  /** The table as it will be once these are added. */
  public TableInfo withAdded(List<Column> added) {
    return new TableInfo(
        id,
        kind,
        Columns.concat(columns, added),
        partitionColumns,
        primaryKey,
        comment,
        lifecycleDays,
        size,
        properties);
  }

  /** The data columns, then the partition keys. */
  public List<Column> allColumns() {
    return Columns.concat(columns, partitionColumns);
  }

  /**
   * The columns that identify a row in the whole table. The service's key is unique only within a
   * partition.
   */
  public List<String> fullPrimaryKey() {
    return primaryKey.isEmpty()
        ? List.of()
        : Stream.concat(primaryKey.stream(), Columns.names(partitionColumns).stream()).toList();
  }

  /** Whether the partition has every value of {@code selection}, compared by the keys' types. */
  public boolean matches(PartitionSpec partition, PartitionSpec selection) {
    return canonical(partition)
        .values()
        .entrySet()
        .containsAll(canonical(selection).values().entrySet());
  }

  /** False if an integer key holds text, which old projects allow and SQL takes for NULL. */
  public boolean hasTypedValues(PartitionSpec partition) {
    return partitionColumns.stream()
        .allMatch(key -> PartitionValues.isOfType(key, partition.value(key.name())));
  }

  /** The spec that is equal for all partitions with these values, however they are spelt. */
  public PartitionSpec canonical(PartitionSpec spec) {
    PartitionSpec canonical = spec;
    for (Column key : partitionColumns) {
      String value = spec.get(key.name());
      if (value != null && PartitionValues.hasSeveralSpellings(key)) {
        canonical = canonical.with(key.name(), PartitionValues.canonical(key, value));
      }
    }
    return canonical;
  }

  /** Puts the keys into the table's order, refusing one that the table is not partitioned by. */
  public PartitionSpec inKeyOrder(PartitionSpec spec) {
    for (String key : spec.values().keySet()) {
      if (Columns.indexOf(partitionColumns, key) < 0) {
        List<String> keys = Columns.names(partitionColumns);
        throw new MaxComputeException(
            "Cannot use partition "
                + spec
                + " of "
                + id
                + ": "
                + (isPartitioned()
                    ? "its partition keys are " + keys + "." + Spelling.hint(key, keys)
                    : "the table is not partitioned. Leave the partition out."));
      }
    }
    PartitionSpec ordered = PartitionSpec.NONE;
    for (Column key : partitionColumns) {
      String value = spec.get(key.name());
      ordered = value == null ? ordered : ordered.with(key.name(), value);
    }
    return ordered;
  }

  /** As {@link #inKeyOrder}, also refusing values that could not be stored unchanged. */
  public PartitionSpec writablePartition(PartitionSpec spec) {
    PartitionSpec checked = inKeyOrder(spec);
    for (Column key : partitionColumns) {
      String value = checked.get(key.name());
      if (value != null) {
        checked = checked.with(key.name(), PartitionValues.checkWritable(key, value));
      }
    }
    return checked;
  }

  /** The values that {@code spec} has for the first keys, up to the first gap. */
  public PartitionSpec leadingKeys(PartitionSpec spec) {
    PartitionSpec leading = PartitionSpec.NONE;
    for (Column key : partitionColumns) {
      String value = spec.get(key.name());
      if (value == null) {
        break;
      }
      leading = leading.with(key.name(), value);
    }
    return leading;
  }
}
