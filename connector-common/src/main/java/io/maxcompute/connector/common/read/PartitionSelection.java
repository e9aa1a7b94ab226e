package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The meaning of the {@code partition} option for a read. */
public final class PartitionSelection {
  private static final String NEWEST = "max_pt()";

  private final MaxCompute service;
  private final TableInfo table;
  private final PartitionSpec asked;
  private final PartitionSpec fixed;
  private final List<Column> newestKeys;

  public PartitionSelection(MaxCompute service, TableInfo table) {
    this.service = service;
    this.table = table;
    asked = service.settings().find(Options.PARTITION).map(this::parse).orElse(PartitionSpec.NONE);
    newestKeys =
        table.partitionColumns().stream()
            .filter(key -> NEWEST.equalsIgnoreCase(asked.get(key.name())))
            .toList();
    PartitionSpec values = PartitionSpec.NONE;
    for (Map.Entry<String, String> entry : asked.values().entrySet()) {
      values =
          NEWEST.equalsIgnoreCase(entry.getValue())
              ? values
              : values.with(entry.getKey(), entry.getValue());
    }
    fixed = values;
  }

  /** The option's values, without those that are {@code max_pt()}. */
  PartitionSpec fixed() {
    return fixed;
  }

  boolean followsNewest() {
    return !newestKeys.isEmpty();
  }

  /** The greatest value of the first partition key that has rows, as the SQL function gives it. */
  public static Optional<String> maxPt(MaxCompute service, TableInfo table) {
    Column first = firstKey(table);
    return newestValue(service, table, service.partitions().list(table, PartitionSpec.NONE), first);
  }

  List<PartitionSpec> select(PartitionSpec equalities) {
    if (!table.isPartitioned()) {
      return List.of(PartitionSpec.NONE);
    }
    PartitionSpec narrowing = fixed;
    if (!followsNewest()) {
      for (Map.Entry<String, String> entry : equalities.values().entrySet()) {
        narrowing =
            fixed.get(entry.getKey()) == null
                ? narrowing.with(entry.getKey(), entry.getValue())
                : narrowing;
      }
    }
    List<PartitionSpec> found = service.partitions().list(table, narrowing);
    for (Column key : newestKeys) {
      String newest =
          newestValue(service, table, found, key).orElseThrow(() -> nothingMatches("with rows "));
      found =
          found.stream()
              .filter(spec -> PartitionValues.same(key, newest, spec.value(key.name())))
              .toList();
    }
    // A filter that matches nothing gives no rows. An option that matches nothing is probably a
    // typing error.
    if (found.isEmpty()
        && !fixed.isEmpty()
        && (narrowing.equals(fixed) || service.partitions().list(table, fixed).isEmpty())) {
      throw nothingMatches("");
    }
    return found.stream().filter(spec -> table.matches(spec, equalities)).toList();
  }

  private static Optional<String> newestValue(
      MaxCompute service, TableInfo table, List<PartitionSpec> candidates, Column key) {
    return candidates.stream()
        .sorted(PartitionValues.order(List.of(key)).reversed())
        .filter(spec -> RowCounts.hasRows(service, table, spec))
        .findFirst()
        .map(spec -> spec.value(key.name()));
  }

  private PartitionSpec parse(String text) {
    if (!text.equalsIgnoreCase(NEWEST)) {
      return table.inKeyOrder(PartitionSpec.parse(text));
    }
    return PartitionSpec.NONE.with(firstKey(table).name(), NEWEST);
  }

  private static Column firstKey(TableInfo table) {
    if (!table.isPartitioned()) {
      throw new MaxComputeException(
          "Cannot use " + NEWEST + " on " + table.id() + ": it is not partitioned");
    }
    return table.partitionColumns().get(0);
  }

  private MaxComputeException nothingMatches(String qualifier) {
    return new MaxComputeException(
        "Cannot read "
            + table.id()
            + ": no partition "
            + qualifier
            + "matches "
            + asked
            + ". Check the 'partition' option against SHOW PARTITIONS.");
  }
}
