package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Layout;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

  /** The HTTP content encoding of a body in this format, or null for none. */
  public @Nullable String contentEncoding(Compression compression) {
    return switch (compression) {
      case LZ4 -> this == ARROW ? "x-odps-lz4-frame" : "x-lz4-frame";
      case ZLIB -> "deflate";
      case SNAPPY -> "x-snappy-framed";
      case NONE -> null;
    };
  }

  void requireCarries(List<Column> columns) {
    if (this == ARROW && !arrowCanCarry(columns)) {
      throw new IllegalArgumentException("The Arrow format cannot carry " + columns);
    }
  }
}
