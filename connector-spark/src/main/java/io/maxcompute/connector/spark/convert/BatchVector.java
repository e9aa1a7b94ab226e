package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.McType;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Shows Spark one decoded column, without copying it. */
public final class BatchVector extends ColumnVector {
  private final McType.Kind kind;
  private final BatchVector[] children;
  private final boolean time;
  private final boolean sameDecimalType;
  private final Vector vector;

  /** The declared type must have passed {@link DeclaredTypes}. */
  public BatchVector(DataType declared, Vector vector) {
    super(declared);
    McType source = vector.type();
    this.vector = vector;
    this.kind = source.kind();
    this.time =
        kind == McType.Kind.DATETIME
            || kind == McType.Kind.TIMESTAMP
            || kind == McType.Kind.TIMESTAMP_NTZ;
    this.sameDecimalType =
        kind == McType.Kind.DECIMAL
            && !source.isWideDecimal()
            && declared.equals(SparkTypes.toSpark(source));

    List<DataType> childTypes = childTypes(declared);
    this.children = new BatchVector[childTypes.size()];
    for (int i = 0; i < children.length; i++) {
      int child =
          declared instanceof StructType struct
              ? Columns.indexOf(source.fields(), struct.fields()[i].name())
              : i;
      children[i] = new BatchVector(childTypes.get(i), vector.field(child));
    }
  }

  private static List<DataType> childTypes(DataType type) {
    if (type instanceof ArrayType array) {
      return List.of(array.elementType());
    } else if (type instanceof MapType map) {
      return List.of(map.keyType(), map.valueType());
    } else if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).map(StructField::dataType).toList();
    }
    return List.of();
  }

  @Override
  public boolean hasNull() {
    return vector.nullCount() > 0;
  }

  @Override
  public int numNulls() {
    return vector.nullCount();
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

    if (time) {
      // Spark copies whole arrays without looking at NULLs, whose slots can hold anything.
      return vector.isNull(row) ? 0 : vector.getMicros(row);
    }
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
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (vector.isNull(row)) {
      return null;
    }
    if (sameDecimalType && precision <= Decimal.MAX_LONG_DIGITS()) {
      return Decimal.createUnsafe(vector.getUnscaledLong(row), precision, scale);
    }
    return wideDecimal(row, precision, scale);
  }

  private Decimal wideDecimal(int row, int precision, int scale) {
    return sameDecimalType && vector.decimalFitsLong(row)
        ? Decimal.apply(vector.getUnscaledLong(row), precision, scale)
        : Decimal.apply(vector.getDecimal(row, precision, scale), precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return kind == McType.Kind.DECIMAL
        ? UTF8String.fromString(vector.getString(row))
        : UTF8String.fromBytes(vector.bytes(), vector.offset(row), vector.length(row));
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return vector.isNull(row) ? null : vector.getBytes(row);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return vector.isNull(row)
        ? null
        : new ColumnarArray(children[0], vector.offset(row), vector.length(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return vector.isNull(row)
        ? null
        : new ColumnarMap(children[0], children[1], vector.offset(row), vector.length(row));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  @Override
  public void close() {
    // The reader owns the buffers.
  }
}
