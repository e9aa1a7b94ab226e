package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.sql.Relation;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.StorageBehaviour;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import io.maxcompute.connector.emulator.wire.TimeUnits;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The rows that a read session of the Storage API has asked for, as they were when it opened. */
final class StorageScan {
  /** The vendor's Spark connector sends no more, and the service's limit is not known. */
  private static final int MOST_PARTITIONS = 200;

  private static final long SMALLEST_SPLIT = 10 << 20;

  /** Consecutive rows, with the partition keys last if any is read. */
  record Block(Rows rows, long from, long to) {
    Iterable<Batch> read() {
      return rows.read(from, to);
    }
  }

  final Table table;
  final List<Field> schema;

  /** In the table's order, whatever was asked for. */
  final List<Field> dataColumns;

  final List<Field> partitionColumns;
  final TimeUnits units;
  final boolean byRows;
  final Rows rows;

  /** Cut before the filter is applied, so that some may be empty. None if it is read by rows. */
  final List<List<Block>> splits = new ArrayList<>();

  /** Equal for two scans by rows only if they have the same rows. */
  final Object identity;

  private final TableName name;
  private final Map<Partition, Long> generations = new LinkedHashMap<>();

  StorageScan(Catalog catalog, Call call) {
    table = Target.table(catalog, call, definition -> true);
    name = table.name();
    Definition definition = table.definition;
    schema = definition.allColumns();
    JsonBody body = JsonBody.of(call);
    if (body.isTrue("IncrementalRead")
        || !body.texts("RequiredBucketIds").isEmpty()
        || body.number("SplitMaxFileNum") != 0) {
      throw ServiceError.unsupported("change feeds, chosen buckets or a limit on a split's files");
    }
    List<String> data = body.texts("RequiredDataColumns");
    List<String> keys = body.texts("RequiredPartitionColumns");
    boolean all = data.isEmpty() && keys.isEmpty();
    dataColumns = all ? definition.columns : named(data, definition.columns);
    partitionColumns = all ? definition.partitionColumns : named(keys, definition.partitionColumns);
    dataColumns.forEach(StorageScan::checkReadable);
    JsonBody arrow = body.object("ArrowOptions");
    units = new TimeUnits(unit(arrow.text("TimestampUnit")), unit(arrow.text("DatetimeUnit")));
    StorageBehaviour behaviour = catalog.behaviour.storage();
    JsonBody splitting = body.object("SplitOptions");
    byRows = isByRows(splitting, behaviour);
    BlockFilter filter = filter(body);

    List<Partition> partitions = partitions(body.texts("RequiredPartitions"));
    partitions.forEach(partition -> generations.put(partition, partition.generation()));
    List<Rows> parts =
        partitions.stream()
            .map(
                each ->
                    partitionColumns.isEmpty()
                        ? each.rows()
                        : Relation.of(table, List.of(each)).rows())
            .toList();
    rows = Rows.concat(parts);
    identity =
        List.of(
            table.id,
            table.version(),
            partitions.stream().map(each -> each.values).toList(),
            units);
    if (!byRows) {
      cut(parts, splitting, behaviour);
      splits.forEach(
          blocks -> blocks.removeIf(block -> filter != null && !filter.mayMatch(block.read())));
    }
  }

  /** As over Tunnel, a session survives an append and no other change. */
  void checkUnchanged(Catalog catalog) {
    if (catalog.table(name) != table
        || generations.entrySet().stream()
            .anyMatch(
                each ->
                    table.find(each.getKey().values) != each.getKey()
                        || each.getKey().generation() != each.getValue())) {
      throw new ServiceError(
          409, "TableModified", "The table has been modified since the session began: " + name);
    }
  }

  static List<Field> named(List<String> names, List<Field> columns) {
    return names.isEmpty()
        ? List.of()
        : Sessions.positions(String.join(",", names), columns).stream()
            .sorted()
            .map(columns::get)
            .toList();
  }

  private List<Partition> partitions(List<String> specs) {
    if (specs.size() > MOST_PARTITIONS) {
      throw ServiceError.invalid("A session takes at most " + MOST_PARTITIONS + " partitions");
    } else if (specs.stream().anyMatch(spec -> spec.matches(".*[,'\"].*"))) {
      throw ServiceError.invalid("Write a partition as a=1/b=2, without quotes");
    }
    return specs.isEmpty()
        ? List.copyOf(table.partitions())
        : specs.stream().map(spec -> table.partition(PartitionSpecs.leaf(table, spec))).toList();
  }

  private boolean isByRows(JsonBody splitting, StorageBehaviour behaviour) {
    String mode = splitting.text("SplitMode");
    boolean asked = mode.equals("RowOffset");
    if (!asked && !mode.equals("Size")) {
      throw ServiceError.unsupported("the split mode " + mode);
    } else if (!asked && splitting.number("SplitNumber") < SMALLEST_SPLIT) {
      throw ServiceError.invalid("A split must have at least 10 MB");
    } else if (table.definition.isTransactional()
        && asked != (table.definition.isDelta() == behaviour.swappedSplitModes())) {
      throw ServiceError.invalid("The split mode " + mode + " is not supported for " + name);
    }
    return asked;
  }

  /**
   * With the fallback, an unusable predicate is ignored. A case whose real behaviour is unknown is
   * refused anyway.
   */
  private @Nullable BlockFilter filter(JsonBody body) {
    String predicate = body.text("FilterPredicate");
    boolean fallsBack = body.isTrue("FilterPredicateFallback");
    if (predicate.isEmpty()) {
      return null;
    } else if (byRows) {
      throw ServiceError.unsupported("a filter in the split mode RowOffset");
    }
    BlockFilter filter;
    try {
      filter = new BlockFilter(predicate, table.definition.columns);
    } catch (ServiceError e) {
      if (fallsBack) {
        return null;
      }
      throw e;
    }
    for (String column : filter.columns()) {
      if (Field.indexOf(dataColumns, column) < 0) {
        throw ServiceError.unsupported("a filter on a column that is not read: " + column);
      } else if (table.definition.isTransactional()
          && !table.definition.primaryKey.contains(column)) {
        throw ServiceError.unsupported(
            "a filter on a transactional table, outside its key: " + column);
      }
    }
    return filter;
  }

  private void cut(List<Rows> parts, JsonBody splitting, StorageBehaviour behaviour) {
    long mostBytes = splitting.number("SplitNumber");
    boolean crossesPartitions = splitting.isTrue("CrossPartition");
    List<Block> split = new ArrayList<>();
    double bytes = 0;
    for (Rows part : parts) {
      for (long from = 0; from < part.count(); from += behaviour.blockRows()) {
        if (splits.isEmpty()
            || bytes >= mostBytes
            || split.size() >= behaviour.blocksPerSplit()
            || (from == 0 && !crossesPartitions)) {
          split = new ArrayList<>();
          splits.add(split);
          bytes = 0;
        }
        Block block = new Block(part, from, Math.min(part.count(), from + behaviour.blockRows()));
        split.add(block);
        bytes += (double) part.bytes() * (block.to - from) / part.count();
      }
    }
  }

  private static void checkReadable(Field column) {
    if (column.type().contains(type -> type.kind() == DataType.Kind.JSON)) {
      throw ServiceError.invalid("The Storage API does not read JSON: " + column.name());
    } else if (column.type().contains(DataType::isWideDecimal)) {
      throw ServiceError.unsupported(column.type() + " in the Storage API: " + column.name());
    }
  }

  private static TimeUnit unit(String name) {
    return switch (name) {
      case "second" -> TimeUnit.SECONDS;
      case "milli" -> TimeUnit.MILLISECONDS;
      case "micro" -> TimeUnit.MICROSECONDS;
      case "nano" -> TimeUnit.NANOSECONDS;
      default -> throw ServiceError.invalid("There is no unit of time named " + name);
    };
  }
}
