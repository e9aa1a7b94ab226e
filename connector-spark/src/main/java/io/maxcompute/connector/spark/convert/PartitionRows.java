package io.maxcompute.connector.spark.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.time.LocalDate;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Partition values in Spark's internal form. */
public final class PartitionRows {
  private PartitionRows() {}

  /** The partition's value for each field of {@code keys}. */
  public static InternalRow toRow(PartitionSpec partition, StructType keys, List<Column> columns) {
    Object[] values = new Object[keys.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = toValue(partition, columns.get(i), keys.fields()[i].dataType());
    }
    return new GenericInternalRow(values);
  }

  /** Makes the vector hold the partition's value for the key. */
  public static void fill(ConstantColumnVector vector, PartitionSpec partition, Column key) {
    Object value = toValue(partition, key, vector.dataType());
    if (value instanceof Number number) {
      // Spark reads the one that fits the vector's type.
      vector.setByte(number.byteValue());
      vector.setShort(number.shortValue());
      vector.setInt(number.intValue());
      vector.setLong(number.longValue());
    } else {
      vector.setUtf8String(
          value instanceof byte[] bytes ? UTF8String.fromBytes(bytes) : (UTF8String) value);
    }
  }

  public static Object toValue(PartitionSpec partition, Column key, DataType type) {
    String text = partition.value(key.name());
    if (key.type().kind() == McType.Kind.CHAR) {
      text = PartitionValues.canonical(key, text);
      text += " ".repeat(Math.max(0, key.type().length() - text.codePointCount(0, text.length())));
    }
    if (type instanceof StringType) {
      return UTF8String.fromString(text);
    } else if (type instanceof BinaryType) {
      return text.getBytes(UTF_8);
    } else if (!SparkTypes.isInteger(type)) {
      throw new MaxComputeException(
          "Cannot read partition column " + key + ": only text and integer keys are supported.");
    }
    long number = PartitionValues.integer(key, text);
    if (type instanceof ByteType) {
      return (byte) number;
    } else if (type instanceof ShortType) {
      return (short) number;
    } else if (type instanceof IntegerType) {
      return (int) number;
    }
    return number;
  }

  /** Whether values of this type have one text, whatever the session's settings. */
  public static boolean hasText(DataType type) {
    return ValueWriters.isText(type) || SparkTypes.isInteger(type) || type instanceof DateType;
  }

  /** A value, of a type that {@link #hasText}, as a partition's name spells it. */
  public static @Nullable String toText(@Nullable Object value, DataType type) {
    if (value == null) {
      return null;
    }
    return type instanceof DateType
        ? LocalDate.ofEpochDay((Integer) value).toString()
        : value.toString();
  }
}
