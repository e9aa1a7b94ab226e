package io.maxcompute.connector.common.batch;

import io.maxcompute.connector.common.type.McType.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts between columns and plain Java objects, for paths where speed does not matter. */
final class PlainValues {
  private PlainValues() {}

  static Object read(Vector vector, int row) {
    return switch (vector.type().kind()) {
      case BOOLEAN -> vector.getBoolean(row);
      case TINYINT -> vector.getByte(row);
      case SMALLINT -> vector.getShort(row);
      case INT -> vector.getInt(row);
      case BIGINT -> vector.getLong(row);
      case FLOAT -> vector.getFloat(row);
      case DOUBLE -> vector.getDouble(row);
      case DECIMAL ->
          vector.type().isLegacyDecimal() && Decimal128.isNonFinite(vector.getString(row))
              ? vector.getString(row)
              : vector.getDecimal(row);
      case STRING, VARCHAR, CHAR, JSON -> vector.getString(row);
      case BINARY -> vector.getBytes(row);
      case DATE -> LocalDate.ofEpochDay(vector.getInt(row));
      case DATETIME -> Instant.ofEpochMilli(vector.getLong(row));
      case TIMESTAMP -> Instant.ofEpochSecond(vector.getSeconds(row), vector.getNanos(row));
      case TIMESTAMP_NTZ ->
          LocalDateTime.ofEpochSecond(vector.getSeconds(row), vector.getNanos(row), ZoneOffset.UTC);
      case ARRAY -> readArray(vector, row);
      case MAP -> readMap(vector, row);
      case STRUCT -> readStruct(vector, row);
      case UNSUPPORTED -> throw new IllegalStateException(vector.path() + " can hold only NULL");
    };
  }

  private static List<@Nullable Object> readArray(Vector vector, int row) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (int i = 0; i < vector.length(row); i++) {
      elements.add(vector.element().get(vector.offset(row) + i));
    }
    return elements;
  }

  private static Map<Object, @Nullable Object> readMap(Vector vector, int row) {
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < vector.length(row); i++) {
      int entry = vector.offset(row) + i;
      entries.put(read(vector.key(), entry), vector.value().get(entry));
    }
    return entries;
  }

  private static List<@Nullable Object> readStruct(Vector vector, int row) {
    List<@Nullable Object> fields = new ArrayList<>();
    for (int i = 0; i < vector.memory().childCount(); i++) {
      fields.add(vector.field(i).get(row));
    }
    return fields;
  }

  /** Returns false, having written nothing, if the object is not of a class that the type takes. */
  static boolean write(ColumnWriter writer, Object value) {
    Kind kind = writer.type().kind();
    Layout layout = Layout.of(writer.type());
    boolean whole =
        value instanceof Long
            || value instanceof Integer
            || value instanceof Short
            || value instanceof Byte;
    if (value instanceof Boolean flag && kind == Kind.BOOLEAN) {
      writer.writeBoolean(flag);
    } else if (whole
        && (kind == Kind.TINYINT
            || kind == Kind.SMALLINT
            || kind == Kind.INT
            || kind == Kind.BIGINT)) {
      writer.writeLong(((Number) value).longValue());
    } else if (whole && kind == Kind.DECIMAL) {
      writer.writeDecimal(((Number) value).longValue(), 0);
    } else if (value instanceof Float number && kind == Kind.FLOAT) {
      writer.writeFloat(number);
    } else if ((value instanceof Double || value instanceof Float) && kind == Kind.DOUBLE) {
      writer.writeDouble(((Number) value).doubleValue());
    } else if (value instanceof BigDecimal number && kind == Kind.DECIMAL) {
      writer.writeDecimal(number);
    } else if (value instanceof String text && (layout == Layout.BYTES || kind == Kind.DECIMAL)) {
      writer.writeString(text);
    } else if (value instanceof byte[] bytes && layout == Layout.BYTES) {
      writer.writeBytes(bytes);
    } else if (value instanceof LocalDate date && kind == Kind.DATE) {
      writer.writeDate(date.toEpochDay());
    } else if (value instanceof Instant time && (kind == Kind.DATETIME || kind == Kind.TIMESTAMP)) {
      writer.writeTimestamp(time.getEpochSecond(), time.getNano());
    } else if (value instanceof LocalDateTime time && kind == Kind.TIMESTAMP_NTZ) {
      writer.writeTimestamp(time.toEpochSecond(ZoneOffset.UTC), time.getNano());
    } else {
      return writeNested(writer, value);
    }
    return true;
  }

  private static boolean writeNested(ColumnWriter writer, Object value) {
    Kind kind = writer.type().kind();
    if (value instanceof List<?> elements && kind == Kind.ARRAY) {
      writer.begin();
      elements.forEach(writer.element()::writeObject);
    } else if (value instanceof Map<?, ?> entries && kind == Kind.MAP) {
      writer.begin();
      entries.keySet().forEach(writer.key()::writeObject);
      entries.values().forEach(writer.value()::writeObject);
    } else if (value instanceof List<?> fields
        && kind == Kind.STRUCT
        && fields.size() == writer.type().fields().size()) {
      writer.begin();
      for (int i = 0; i < fields.size(); i++) {
        writer.field(i).writeObject(fields.get(i));
      }
    } else {
      return false;
    }
    writer.end();
    return true;
  }
}
