package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Spark's values as objects that are equal when a column would hold the same for them, and that
 * print readably.
 */
public final class StoredValues {
  private StoredValues() {}

  /**
   * The result may point into the row. The type must be one that can be written to {@code target}.
   */
  public static @Nullable Object of(
      SpecializedGetters from, int index, DataType type, McType target) {
    if (from.isNullAt(index)) {
      return null;
    }
    if (type instanceof ArrayType array) {
      return all(from.getArray(index), array.elementType(), target.element());
    } else if (type instanceof MapType map) {
      MapData entries = from.getMap(index);
      List<@Nullable Object> keys = all(entries.keyArray(), map.keyType(), target.key());
      List<@Nullable Object> values = all(entries.valueArray(), map.valueType(), target.value());
      Map<@Nullable Object, @Nullable Object> unordered = new HashMap<>();
      IntStream.range(0, keys.size()).forEach(i -> unordered.put(keys.get(i), values.get(i)));
      return unordered;
    } else if (type instanceof StructType struct) {
      return fields(from.getStruct(index, struct.size()), struct, target.fields());
    }
    return scalar(from.get(index, type), type, target.kind());
  }

  /** The row's value for each of the columns, which it has by name. */
  public static List<@Nullable Object> fields(
      InternalRow row, StructType schema, List<Column> columns) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Column column : columns) {
      int index = SparkTypes.indexOf(schema, column.name());
      values.add(of(row, index, schema.fields()[index].dataType(), column.type()));
    }
    return values;
  }

  /**
   * Whether rows with one value in the column have one value in Spark too, so that a shuffle brings
   * them together.
   */
  public static boolean areEqualInSpark(StructField source, McType target) {
    if (!ValueWriters.isText(source.dataType())) {
      return target.kind() != McType.Kind.DATETIME;
    }
    return switch (target.kind()) {
      case STRING, VARCHAR -> true;
      case CHAR ->
          CharVarcharUtils.getRawSchema(new StructType().add(source)).fields()[0].dataType()
              instanceof CharType;
      default -> false;
    };
  }

  /**
   * Whether Spark orders the values as the column would. It does not for numbers that come as text.
   */
  public static boolean areOrderedInSpark(DataType source, McType target) {
    return !(ValueWriters.isText(source) && target.kind() == McType.Kind.DECIMAL);
  }

  private static List<@Nullable Object> all(ArrayData values, DataType type, McType target) {
    return IntStream.range(0, values.numElements())
        .mapToObj(i -> of(values, i, type, target))
        .toList();
  }

  private static Object scalar(Object value, DataType type, McType.Kind target) {
    if (value instanceof byte[] bytes) {
      return scalar(UTF8String.fromBytes(bytes), type, target);
    } else if (value instanceof UTF8String text) {
      return switch (target) {
        case CHAR -> text.trimRight();
        case DECIMAL -> number(text);
        default -> text;
      };
    } else if (type instanceof DateType) {
      return LocalDate.ofEpochDay((Integer) value);
    } else if (type instanceof TimestampType) {
      Instant time = DateTimeUtils.microsToInstant((Long) value);
      return target == McType.Kind.DATETIME ? time.truncatedTo(ChronoUnit.MILLIS) : time;
    } else if (type instanceof TimestampNTZType) {
      return DateTimeUtils.microsToLocalDateTime((Long) value);
    } else if ((value instanceof Double || value instanceof Float)
        && target != McType.Kind.DOUBLE
        && target != McType.Kind.FLOAT) {
      // Only these two types keep the sign of a zero.
      return ((Number) value).doubleValue() + 0.0;
    }
    return value;
  }

  private static Object number(UTF8String text) {
    try {
      return new BigDecimal(text.toString().strip()).stripTrailingZeros();
    } catch (NumberFormatException leftToTheColumnsWriter) {
      return text;
    }
  }
}
