package io.maxcompute.connector.it.baseline.flink;

import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

/** Reads every field. Flink's {@code blackhole} reads none, which would flatter lazy row views. */
public final class Digest implements SinkWriter<RowData> {
  private static volatile String latest = "";

  private final LogicalType[] types;
  private final boolean hashesText;
  private long rows;
  private long sum;

  Digest(LogicalType[] types, boolean hashesText) {
    this.types = types;
    this.hashesText = hashesText;
  }

  /** The count and the checksum, in any order of rows, of the last job that ended. */
  public static String latest() {
    return latest;
  }

  @Override
  public void write(RowData row, Context context) {
    long hash = 0;
    for (int i = 0; i < types.length; i++) {
      hash = hash * 31 + (row.isNullAt(i) ? -1 : field(row, i));
    }
    sum += hash * (hash | 1);
    rows++;
  }

  @Override
  public void flush(boolean endOfInput) {
    latest = rows + " rows, checksum " + sum;
  }

  @Override
  public void close() {}

  private long field(RowData row, int i) {
    if (types[i] instanceof DecimalType decimal) {
      return row.getDecimal(i, decimal.getPrecision(), decimal.getScale()).toUnscaledLong();
    }
    return switch (types[i].getTypeRoot()) {
      case BIGINT -> row.getLong(i);
      case INTEGER, DATE -> row.getInt(i);
      default -> {
        BinaryStringData text = (BinaryStringData) row.getString(i);
        yield hashesText ? text.hashCode() : text.getSizeInBytes();
      }
    };
  }
}
