package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.read.split.RowWidth;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Which columns the Storage API can serve unchanged. */
final class StorageColumns {
  private StorageColumns() {}

  /**
   * Its nanoseconds span only 1677 to 2262, so a timestamp is served only to whoever needs just
   * microseconds. Its decimals end at 38 digits.
   */
  static boolean serves(McType type, boolean microseconds) {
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
