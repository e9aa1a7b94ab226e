package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.read.split.RowWidth;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Which scans and columns the Storage API can serve unchanged. */
final class StorageSupport {
  private StorageSupport() {}

  /** Why it cannot serve this scan, if that shows without asking. */
  static Optional<String> obstacle(
      TableInfo table, List<Column> columns, List<PartitionSpec> partitions, boolean microseconds) {
    if (table.version() != null) {
      return Optional.of("it reads no old versions");
    } else if (table.kind() == TableInfo.Kind.VIEW || table.kind() == TableInfo.Kind.EXTERNAL) {
      return Optional.of("it reads no views and no external tables");
    } else if (partitions.stream().map(table::canonical).distinct().count() < partitions.size()) {
      // The service might compare values by type. Each spelling would then select the rows of all.
      return Optional.of("a partition value has several spellings");
    } else if (partitions.stream()
        .flatMap(spec -> spec.values().values().stream())
        .anyMatch(value -> value.contains("/") || value.contains("="))) {
      // A session names its partitions as paths, which cannot escape these.
      return Optional.of("a partition value holds '/' or '='");
    } else if (narrowest(table.columns()).isEmpty()) {
      return Optional.of("it serves none of the table's columns");
    }
    return columns.stream()
        .filter(column -> !serves(column.type(), microseconds))
        .findFirst()
        .map(column -> "it cannot carry every value of " + Columns.describe(List.of(column)));
  }

  /**
   * The API's nanosecond timestamps span only 1677 to 2262, so timestamps are read from it only if
   * microseconds are enough. Its decimals have at most 38 digits.
   */
  private static boolean serves(McType type, boolean microseconds) {
    boolean served =
        switch (type.kind()) {
          case JSON, UNSUPPORTED -> false;
          case TIMESTAMP, TIMESTAMP_NTZ -> microseconds;
          default -> !type.isWideDecimal();
        };
    return served && type.children().stream().allMatch(child -> serves(child.type(), microseconds));
  }

  /** The cheapest column to read where only the number of rows matters. */
  static Optional<Column> narrowest(List<Column> columns) {
    return columns.stream()
        .filter(column -> serves(column.type(), true))
        .min(Comparator.comparingLong(column -> RowWidth.byType(List.of(column))));
  }
}
