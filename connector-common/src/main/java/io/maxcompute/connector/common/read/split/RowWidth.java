package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;

/**
 * Estimates the bytes of a row in memory. The estimate decides the size of splits, and never
 * affects a result.
 */
public final class RowWidth {
  private static final int TEXT_BYTES = 20;
  private static final int ELEMENTS = 4;

  /** The ratio that the service's documentation gives for its storage. */
  private static final int STORED_COMPRESSION = 5;

  private RowWidth() {}

  /** The stored count of rows, or a guess from the bytes where the service keeps none. */
  public static long rowsIn(StoredSize stored, List<Column> all) {
    return stored.rows() > 0 || stored.bytes() == 0
        ? Math.max(0, stored.rows())
        : Math.max(1, stored.bytes() * STORED_COMPRESSION / Math.max(1, byType(all)));
  }

  public static long byType(List<Column> columns) {
    return columns.stream().mapToLong(column -> byType(column.type())).sum();
  }

  /** The types' usual widths, or more where the stored size shows that values are longer. */
  public static long of(List<Column> read, List<Column> all, StoredSize stored) {
    long usual = Math.max(1, byType(read));
    long excess = stored.rows() <= 0 ? 0 : stored.bytes() / stored.rows() - byType(all);
    // Any one column of varying length may hold all of the excess.
    return excess > 0 && read.stream().anyMatch(column -> varies(column.type()))
        ? usual + excess
        : usual;
  }

  private static boolean varies(McType type) {
    return switch (type.kind()) {
      case STRING, VARCHAR, CHAR, BINARY, JSON, ARRAY, MAP, STRUCT -> true;
      default -> false;
    };
  }

  private static long byType(McType type) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT -> 1;
      case SMALLINT -> 2;
      case INT, FLOAT, DATE -> 4;
      case BIGINT, DOUBLE, DATETIME -> 8;
      case TIMESTAMP, TIMESTAMP_NTZ -> 12;
      case DECIMAL -> 16;
      case ARRAY, MAP -> ELEMENTS * byType(type.children());
      case STRUCT -> byType(type.children());
      default -> TEXT_BYTES;
    };
  }
}
