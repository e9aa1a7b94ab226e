package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.type.McType;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Objects;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.columnar.vector.BooleanColumnVector;
import org.apache.flink.table.data.columnar.vector.ByteColumnVector;
import org.apache.flink.table.data.columnar.vector.BytesColumnVector;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.DecimalColumnVector;
import org.apache.flink.table.data.columnar.vector.DoubleColumnVector;
import org.apache.flink.table.data.columnar.vector.FloatColumnVector;
import org.apache.flink.table.data.columnar.vector.IntColumnVector;
import org.apache.flink.table.data.columnar.vector.LongColumnVector;
import org.apache.flink.table.data.columnar.vector.ShortColumnVector;
import org.apache.flink.table.data.columnar.vector.TimestampColumnVector;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/** A vector, as the declared type of Flink's. Flink calls only the getter of that type. */
final class VectorView
    implements BooleanColumnVector,
        ByteColumnVector,
        ShortColumnVector,
        IntColumnVector,
        LongColumnVector,
        FloatColumnVector,
        DoubleColumnVector,
        BytesColumnVector,
        DecimalColumnVector,
        TimestampColumnVector {
  private final Vector vector;
  private final McType.Kind kind;
  private final boolean unscaledFits;
  private final @Nullable ZoneId wallClockZone;
  private final int nanoUnit;

  private VectorView(Vector vector, LogicalType declared, ZoneId zone) {
    this.vector = vector;
    McType stored = vector.type();
    kind = stored.kind();
    unscaledFits =
        declared instanceof DecimalType number
            && DecimalData.isCompact(number.getPrecision())
            && number.getScale() == stored.scale()
            && number.getPrecision() >= stored.precision();
    wallClockZone =
        declared instanceof TimestampType && kind != McType.Kind.TIMESTAMP_NTZ ? zone : null;
    nanoUnit =
        declared.is(LogicalTypeFamily.TIMESTAMP)
            ? (int) Math.pow(10, 9 - FlinkTypes.timePrecision(declared))
            : 1;
  }

  static ColumnVector of(Vector vector, LogicalType declared, ZoneId zone) {
    return declared.is(LogicalTypeFamily.CONSTRUCTED)
        ? NestedViews.of(vector, declared, zone)
        : new VectorView(vector, declared, zone);
  }

  @Override
  public boolean isNullAt(int row) {
    return vector.isNull(row);
  }

  @Override
  public boolean getBoolean(int row) {
    return vector.getBoolean(row);
  }

  @Override
  public byte getByte(int row) {
    return vector.getByte(row);
  }

  @Override
  public short getShort(int row) {
    return vector.getShort(row);
  }

  @Override
  public int getInt(int row) {
    return vector.getInt(row);
  }

  @Override
  public long getLong(int row) {
    return vector.getLong(row);
  }

  @Override
  public float getFloat(int row) {
    return vector.getFloat(row);
  }

  @Override
  public double getDouble(int row) {
    return vector.getDouble(row);
  }

  @Override
  public BytesColumnVector.Bytes getBytes(int row) {
    // The service pads a CHAR, but not one that is a partition key.
    if (kind == McType.Kind.CHAR && vector.length(row) < vector.type().length()) {
      byte[] padded =
          KeyValues.padded(vector.type(), vector.getString(row)).getBytes(StandardCharsets.UTF_8);
      return new BytesColumnVector.Bytes(padded, 0, padded.length);
    }
    if (kind != McType.Kind.BINARY && kind != McType.Kind.DECIMAL) {
      return new BytesColumnVector.Bytes(vector.bytes(), vector.offset(row), vector.length(row));
    }
    // Flink wants BINARY as an array of its own, and takes one of the right length as it is.
    byte[] own =
        kind == McType.Kind.BINARY
            ? vector.getBytes(row)
            : vector.getString(row).getBytes(StandardCharsets.US_ASCII);
    return new BytesColumnVector.Bytes(own, 0, own.length);
  }

  @Override
  public DecimalData getDecimal(int row, int precision, int scale) {
    return unscaledFits
        ? DecimalData.fromUnscaledLong(vector.getUnscaledLong(row), precision, scale)
        : Objects.requireNonNull(
            DecimalData.fromBigDecimal(vector.getDecimal(row, precision, scale), precision, scale));
  }

  @Override
  public TimestampData getTimestamp(int row, int precision) {
    boolean inMillis = kind == McType.Kind.DATETIME;
    long seconds = inMillis ? Math.floorDiv(vector.getLong(row), 1000) : vector.getSeconds(row);
    int nanos =
        inMillis ? Math.floorMod(vector.getLong(row), 1000) * 1_000_000 : vector.getNanos(row);
    nanos -= nanos % nanoUnit;
    if (wallClockZone != null) {
      seconds +=
          wallClockZone.getRules().getOffset(Instant.ofEpochSecond(seconds)).getTotalSeconds();
    }
    return TimestampData.fromEpochMillis(
        Math.multiplyExact(seconds, 1000) + nanos / 1_000_000, nanos % 1_000_000);
  }
}
