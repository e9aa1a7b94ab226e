package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Layout;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;

/** The two encodings of rows that Tunnel speaks. */
public enum WireFormat {
  ARROW,
  RECORD;

  /**
   * Whether Arrow carries every value of these columns. Its timestamps end in 2262, and the
   * vendor's clients disagree about its decimals of over 38 digits.
   */
  public static boolean arrowCanCarry(List<Column> columns) {
    return columns.stream().map(Column::type).allMatch(WireFormat::arrowCanCarry);
  }

  private static boolean arrowCanCarry(McType type) {
    Layout layout = Layout.of(type);
    return layout != Layout.TIMESTAMP
        && layout != Layout.NONE
        && !type.isWideDecimal()
        && arrowCanCarry(type.children());
  }

  void requireCarries(List<Column> columns) {
    if (this == ARROW && !arrowCanCarry(columns)) {
      throw new IllegalArgumentException("The Arrow format cannot carry " + columns);
    }
  }
}
