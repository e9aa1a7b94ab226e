package io.maxcompute.connector.it.baseline.spark;

import com.aliyun.odps.OdpsType;
import com.aliyun.odps.data.SimpleStruct;
import com.aliyun.odps.data.Struct;
import com.aliyun.odps.type.ArrayTypeInfo;
import com.aliyun.odps.type.DecimalTypeInfo;
import com.aliyun.odps.type.MapTypeInfo;
import com.aliyun.odps.type.StructTypeInfo;
import com.aliyun.odps.type.TypeInfo;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Between the SDK's values and Spark's, for the benchmark's types. Chosen once for each column. */
final class Converters {
  interface ToSpark {
    Object convert(Object value);

    default @Nullable Object orNull(@Nullable Object value) {
      return value == null ? null : convert(value);
    }
  }

  interface ToSdk {
    Object get(SpecializedGetters row, int i);

    default @Nullable Object orNull(SpecializedGetters row, int i) {
      return row.isNullAt(i) ? null : get(row, i);
    }
  }

  private Converters() {}

  static List<ToSpark> toSparkFields(StructType type) {
    return Arrays.stream(type.fields()).map(field -> toSpark(field.dataType())).toList();
  }

  /** The SDK takes a column's text as bytes, which saves decoding it; nested text it does not. */
  static ToSdk toSdkColumn(TypeInfo type) {
    return type.getOdpsType() == OdpsType.STRING
        ? (row, i) -> row.getUTF8String(i).getBytes()
        : toSdk(type);
  }

  private static ToSpark toSpark(DataType type) {
    if (type.equals(DataTypes.StringType)) {
      return value ->
          value instanceof byte[] bytes
              ? UTF8String.fromBytes(bytes)
              : UTF8String.fromString((String) value);
    } else if (type.equals(DataTypes.DateType)) {
      return value -> (int) ((LocalDate) value).toEpochDay();
    } else if (type.equals(DataTypes.TimestampType)) {
      return value ->
          ((Instant) value).getEpochSecond() * 1_000_000 + ((Instant) value).getNano() / 1000;
    } else if (type instanceof DecimalType decimal) {
      return value -> Decimal.apply((BigDecimal) value, decimal.precision(), decimal.scale());
    } else if (type instanceof ArrayType array) {
      ToSpark element = toSpark(array.elementType());
      return value -> array((List<?>) value, element);
    } else if (type instanceof MapType map) {
      ToSpark keys = toSpark(map.keyType());
      ToSpark values = toSpark(map.valueType());
      return value ->
          new ArrayBasedMapData(
              array(((Map<?, ?>) value).keySet(), keys),
              array(((Map<?, ?>) value).values(), values));
    } else if (type instanceof StructType struct) {
      List<ToSpark> fields = toSparkFields(struct);
      return value -> {
        GenericInternalRow row = new GenericInternalRow(fields.size());
        for (int i = 0; i < fields.size(); i++) {
          row.update(i, fields.get(i).orNull(((Struct) value).getFieldValue(i)));
        }
        return row;
      };
    }
    return value -> value;
  }

  private static ArrayData array(Collection<?> values, ToSpark converter) {
    @Nullable Object[] elements = values.toArray();
    for (int i = 0; i < elements.length; i++) {
      elements[i] = converter.orNull(elements[i]);
    }
    return new GenericArrayData(elements);
  }

  private static ToSdk toSdk(TypeInfo type) {
    if (type instanceof DecimalTypeInfo decimal) {
      return (row, i) ->
          row.getDecimal(i, decimal.getPrecision(), decimal.getScale()).toJavaBigDecimal();
    } else if (type instanceof ArrayTypeInfo array) {
      ToSdk element = toSdk(array.getElementTypeInfo());
      return (row, i) -> {
        ArrayData data = row.getArray(i);
        List<@Nullable Object> list = new ArrayList<>(data.numElements());
        for (int at = 0; at < data.numElements(); at++) {
          list.add(element.orNull(data, at));
        }
        return list;
      };
    } else if (type instanceof MapTypeInfo map) {
      ToSdk key = toSdk(map.getKeyTypeInfo());
      ToSdk value = toSdk(map.getValueTypeInfo());
      return (row, i) -> {
        MapData data = row.getMap(i);
        Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
        for (int at = 0; at < data.numElements(); at++) {
          entries.put(key.get(data.keyArray(), at), value.orNull(data.valueArray(), at));
        }
        return entries;
      };
    } else if (type instanceof StructTypeInfo struct) {
      List<ToSdk> fields = struct.getFieldTypeInfos().stream().map(Converters::toSdk).toList();
      return (row, i) -> {
        InternalRow data = row.getStruct(i, fields.size());
        List<@Nullable Object> values = new ArrayList<>(fields.size());
        for (int at = 0; at < fields.size(); at++) {
          values.add(fields.get(at).orNull(data, at));
        }
        return new SimpleStruct(struct, values);
      };
    }
    return switch (type.getOdpsType()) {
      case BIGINT -> SpecializedGetters::getLong;
      case INT -> SpecializedGetters::getInt;
      case DOUBLE -> SpecializedGetters::getDouble;
      case STRING -> (row, i) -> row.getUTF8String(i).toString();
      case DATE -> (row, i) -> LocalDate.ofEpochDay(row.getInt(i));
      case TIMESTAMP ->
          (row, i) ->
              Instant.ofEpochSecond(row.getLong(i) / 1_000_000, row.getLong(i) % 1_000_000 * 1000);
      default -> throw new UnsupportedOperationException(type.getTypeName());
    };
  }
}
