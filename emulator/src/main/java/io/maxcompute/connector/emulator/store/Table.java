package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A table or view, and its partitions in the order of their values as text. */
public final class Table {
  private static final int MAX_PARTITIONS = 60_000;

  public final String id = UUID.randomUUID().toString().replace("-", "");
  public final Definition definition;
  public final String owner;
  public final Instant created;
  public final History history;
  TableName name;
  private final NavigableMap<List<String>, Partition> partitions = new TreeMap<>(Table::compare);
  private Instant modified;
  private long version;

  public Table(TableName name, Definition definition, String owner, Instant now) {
    this.name = name;
    this.definition = definition;
    this.owner = owner;
    this.created = now;
    this.modified = now;
    this.history = new History(now);
    if (!isPartitioned()) {
      partitions.put(List.of(), new Partition(List.of(), now));
    }
  }

  public TableName name() {
    return name;
  }

  public Instant modified() {
    return modified;
  }

  /** Changes with every write to any partition. */
  public long version() {
    return version;
  }

  public Partition.Size size(Behaviour.Statistics statistics) {
    if (statistics == Behaviour.Statistics.UNKNOWN) {
      return new Partition.Size(-1, -1);
    }
    List<Partition.Size> sizes = partitions().stream().map(p -> p.size(statistics)).toList();
    return new Partition.Size(
        sizes.stream().mapToLong(Partition.Size::bytes).sum(),
        sizes.stream().mapToLong(Partition.Size::records).sum());
  }

  public boolean isPartitioned() {
    return !definition.partitionColumns.isEmpty();
  }

  /** The partitions whose leading values are these. */
  public NavigableMap<List<String>, Partition> partitions(List<String> prefix) {
    List<String> end = new ArrayList<>(prefix);
    end.add(String.valueOf(Character.MAX_VALUE));
    return partitions.subMap(prefix, true, end, false);
  }

  public Collection<Partition> partitions() {
    return partitions.values();
  }

  public @Nullable Partition find(List<String> values) {
    return partitions.get(values);
  }

  public Partition partition(List<String> values) {
    Partition partition = find(values);
    if (partition == null) {
      throw new ServiceError(
          404,
          "NoSuchPartition",
          "The specified partition does not exist: "
              + name
              + " "
              + PartitionSpecs.format(this, values));
    }
    return partition;
  }

  /** Creates those that are missing: all of them, or none. */
  public void addPartitions(Collection<List<String>> specs, Instant now) {
    List<List<String>> missing = specs.stream().filter(v -> find(v) == null).distinct().toList();
    missing.forEach(values -> PartitionSpecs.checkValues(this, values));
    if (partitions.size() + missing.size() > MAX_PARTITIONS) {
      throw ServiceError.badPartition("maximum 60000 partitions allowed");
    }
    missing.forEach(values -> partitions.put(values, new Partition(values, now)));
  }

  public void dropPartitions(List<String> prefix, Instant now) {
    // Sessions outlive their partitions, and must not keep the rows in memory.
    partitions(prefix).values().forEach(partition -> partition.write(Rows.EMPTY, true, now));
    partitions(prefix).keySet().forEach(values -> remember(values, null, now));
    partitions(prefix).clear();
    touch(now);
  }

  /** Appends or overwrites; in a Delta table a row replaces the one that has its key. */
  public void write(Partition partition, Rows rows, boolean overwrite, Instant now) {
    if (definition.isDelta()) {
      KeyedRows keyed = new KeyedRows(definition, overwrite ? Rows.EMPTY : partition.rows());
      rows.values(definition.columns).forEach(keyed::put);
      replace(partition, keyed, now);
    } else {
      partition.write(rows, overwrite, now);
      touch(now);
    }
  }

  public void replace(Partition partition, KeyedRows rows, Instant now) {
    partition.write(rows.toRows(), true, now);
    remember(partition.values, partition.rows(), now);
    touch(now);
  }

  /** Drops the columns at all other positions. */
  public void keepColumns(List<Integer> positions, Instant now) {
    List<Field> before = definition.columns;
    partitions
        .values()
        .forEach(partition -> partition.reshape(batch -> batch.select(before, positions)));
    definition.earlierColumns.add(before);
    definition.columns = positions.stream().map(before::get).toList();
    definition.columnDrops++;
    history.markColumnsChanged();
    partitions.values().forEach(partition -> remember(partition.values, partition.rows(), now));
    touch(now);
  }

  /** Drops the partitions that have outlived the lifecycle; returns whether the table has. */
  boolean expire(Instant now) {
    if (definition.lifecycleDays <= 0) {
      return false;
    }
    Instant oldest = now.minus(Duration.ofDays(definition.lifecycleDays));
    int before = history.latest();
    for (Partition partition : List.copyOf(partitions.values())) {
      if (!partition.modified().isAfter(oldest)) {
        partitions.remove(partition.values);
        remember(partition.values, null, now);
      }
    }
    history.joinAfter(before);
    return partitions.isEmpty() && !isPartitioned();
  }

  /** A copy of a Delta table as a version left it, under a name that no stored table can have. */
  public Table asOf(int number) {
    Table old =
        new Table(
            new TableName(name.project(), name.schema(), name.table() + "@" + number),
            definition,
            owner,
            created);
    history
        .partitionsOf(number)
        .forEach(
            (values, rows) ->
                old.partitions
                    .computeIfAbsent(values, key -> new Partition(key, created))
                    .write(rows, true, created));
    return old;
  }

  private void remember(List<String> partition, @Nullable Rows rows, Instant now) {
    if (definition.isDelta()) {
      history.add(partition, rows, now);
    }
  }

  private void touch(Instant now) {
    version++;
    modified = now;
  }

  private static int compare(List<String> left, List<String> right) {
    for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
      int order = left.get(i).compareTo(right.get(i));
      if (order != 0) {
        return order;
      }
    }
    return left.size() - right.size();
  }
}
