package io.maxcompute.connector.common.batch;

import io.maxcompute.connector.common.type.McType;

/** How a type's values lie in memory. All but {@link #TIMESTAMP} and {@link #NONE} are Arrow's. */
public enum Layout {
  BIT(0),
  INT8(1),
  INT16(2),
  INT32(4),
  INT64(8),
  FLOAT32(4),
  FLOAT64(8),
  DECIMAL128(16),
  /** Seconds as 8 bytes, then nanoseconds as 4. */
  TIMESTAMP(12),
  /** Offsets into bytes. */
  BYTES(4),
  /** Offsets into the children: an array's elements, or a map's keys and values. */
  LIST(4),
  STRUCT(0),
  /** An unsupported type, which can hold only NULL. */
  NONE(0);

  private final int width;

  Layout(int width) {
    this.width = width;
  }

  /** Bytes in each value's slot, which for BYTES and LIST is an offset. */
  public int width() {
    return width;
  }

  public boolean hasOffsets() {
    return this == BYTES || this == LIST;
  }

  /** Bytes that the slots of {@code count} values take. */
  public long slotBytes(long count) {
    return this == BIT ? (count + 7) / 8 : (hasOffsets() ? count + 1 : count) * width;
  }

  public static Layout of(McType type) {
    return switch (type.kind()) {
      case BOOLEAN -> BIT;
      case TINYINT -> INT8;
      case SMALLINT -> INT16;
      case INT, DATE -> INT32;
      case BIGINT, DATETIME -> INT64;
      case FLOAT -> FLOAT32;
      case DOUBLE -> FLOAT64;
      case DECIMAL -> type.isWideDecimal() ? BYTES : DECIMAL128;
      case TIMESTAMP, TIMESTAMP_NTZ -> TIMESTAMP;
      case STRING, VARCHAR, CHAR, JSON, BINARY -> BYTES;
      case ARRAY, MAP -> LIST;
      case STRUCT -> STRUCT;
      case UNSUPPORTED -> NONE;
    };
  }
}
