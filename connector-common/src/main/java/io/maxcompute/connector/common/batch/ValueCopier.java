package io.maxcompute.connector.common.batch;

/** Copies values between vectors of one type. */
final class ValueCopier {
  private ValueCopier() {}

  /** Returns the bytes that the value takes beyond {@link ColumnMemory#minValueBytes}. */
  static long append(Vector from, int row, ColumnMemory into) {
    if (from.isNull(row)) {
      into.appendNull();
      return 0;
    }
    long bytes = 0;
    switch (into.layout) {
      case BIT -> into.appendBit(from.getBoolean(row));
      case INT8 -> into.appendByte(from.getByte(row));
      case INT16 -> into.appendShort(from.getShort(row));
      case INT32 -> into.appendInt(from.getInt(row));
      case FLOAT32 -> into.appendInt(Float.floatToRawIntBits(from.getFloat(row)));
      case INT64 -> into.appendLong(from.getLong(row));
      case FLOAT64 -> into.appendLong(Double.doubleToRawLongBits(from.getDouble(row)));
      case DECIMAL128 -> into.appendDecimal(from.getUnscaledHigh(row), from.getUnscaledLong(row));
      case TIMESTAMP -> into.appendTimestamp(from.getSeconds(row), from.getNanos(row));
      case BYTES -> {
        bytes = from.length(row);
        into.addBytes(from.bytes(), from.offset(row), from.length(row));
        into.endBytes();
      }
      case LIST, STRUCT -> bytes = appendNested(from, row, into);
      case NONE -> into.appendNull();
    }
    return bytes;
  }

  private static long appendNested(Vector from, int row, ColumnMemory into) {
    boolean isList = into.layout == Layout.LIST;
    int first = isList ? from.offset(row) : row;
    int entries = isList ? from.length(row) : 1;
    long bytes = 0;
    for (int child = 0; child < into.childCount(); child++) {
      bytes += isList ? (long) entries * into.child(child).minValueBytes() : 0;
      for (int i = 0; i < entries; i++) {
        bytes += append(from.field(child), first + i, into.child(child));
      }
    }
    into.endNested();
    return bytes;
  }
}
