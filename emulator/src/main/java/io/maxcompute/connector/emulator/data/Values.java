package io.maxcompute.connector.emulator.data;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts between stored values and plain Java values, losing nothing either way. */
public final class Values {
  private Values() {}

  public static @Nullable Object get(Column column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    return switch (column.type().kind()) {
      case BOOLEAN -> column.getLong(row) != 0;
      case TINYINT -> (byte) column.getLong(row);
      case SMALLINT -> (short) column.getLong(row);
      case INT -> (int) column.getLong(row);
      case BIGINT -> column.getLong(row);
      case FLOAT -> Float.intBitsToFloat((int) column.getLong(row));
      case DOUBLE -> Double.longBitsToDouble(column.getLong(row));
      case DECIMAL -> Decimals.get(column, row);
      case STRING, VARCHAR, CHAR, JSON -> text(column.getBytes(row));
      case BINARY -> column.getBytes(row);
      case DATE -> LocalDate.ofEpochDay(column.getLong(row));
      case DATETIME -> Instant.ofEpochMilli(column.getLong(row));
      case TIMESTAMP -> Instant.ofEpochSecond(column.getLong(row), column.getSecondLong(row));
      case TIMESTAMP_NTZ ->
          LocalDateTime.ofEpochSecond(
              column.getLong(row), (int) column.getSecondLong(row), ZoneOffset.UTC);
      case ARRAY, STRUCT -> parts(column, row);
      case MAP -> entries(column, row);
    };
  }

  public static void add(Column column, @Nullable Object value) {
    if (value == null) {
      column.addNull();
      return;
    }
    try {
      addPresent(column, value);
    } catch (ClassCastException | ArithmeticException | NumberFormatException e) {
      throw new BadValueException(
          "the " + value.getClass().getSimpleName() + " " + value + " is not a " + column.type());
    }
  }

  private static void addPresent(Column column, Object value) {
    switch (column.type().kind()) {
      case BOOLEAN -> column.addLong((Boolean) value ? 1 : 0);
      case TINYINT, SMALLINT, INT, BIGINT ->
          column.addExact(
              value instanceof Long exact
                  ? exact
                  : new BigDecimal(value.toString()).longValueExact());
      case FLOAT -> column.addLong(Float.floatToRawIntBits(((Number) value).floatValue()));
      case DOUBLE -> column.addLong(Double.doubleToRawLongBits(((Number) value).doubleValue()));
      case DECIMAL -> {
        if (value instanceof String text) {
          Decimals.addText(column, text.getBytes(US_ASCII), 0, text.length());
        } else {
          Decimals.add(column, new BigDecimal(value.toString()));
        }
      }
      case STRING, VARCHAR, CHAR, JSON, BINARY -> {
        byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
        column.addBytes(bytes, 0, bytes.length);
      }
      case DATE -> column.addExact(((LocalDate) value).toEpochDay());
      case DATETIME -> column.addLong(instant(value).toEpochMilli());
      case TIMESTAMP -> column.addLongs(instant(value).getEpochSecond(), instant(value).getNano());
      case TIMESTAMP_NTZ -> {
        LocalDateTime time = (LocalDateTime) value;
        column.addLongs(time.toEpochSecond(ZoneOffset.UTC), time.getNano());
      }
      case ARRAY -> {
        ((List<?>) value).forEach(element -> add(column.children().get(0), element));
        column.endNested();
      }
      case MAP -> {
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          add(column.children().get(0), entry.getKey());
          add(column.children().get(1), entry.getValue());
        }
        column.endNested();
      }
      case STRUCT -> {
        List<?> fields = (List<?>) value;
        if (fields.size() != column.children().size()) {
          throw new BadValueException(value + " is not a " + column.type());
        }
        for (int i = 0; i < fields.size(); i++) {
          add(column.children().get(i), fields.get(i));
        }
        column.endNested();
      }
    }
  }

  private static Instant instant(Object value) {
    if (value instanceof ZonedDateTime time) {
      return time.toInstant();
    }
    return value instanceof OffsetDateTime time ? time.toInstant() : (Instant) value;
  }

  /** A String, or the bytes themselves where they are not UTF-8. */
  private static Object text(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.indexOf(0xfffd) < 0 || Arrays.equals(text.getBytes(UTF_8), bytes) ? text : bytes;
  }

  private static List<@Nullable Object> parts(Column column, int row) {
    List<@Nullable Object> parts = new ArrayList<>();
    for (Column child : column.children()) {
      for (int i = column.firstChild(row); i < column.firstChild(row + 1); i++) {
        parts.add(get(child, i));
      }
    }
    return parts;
  }

  private static Map<@Nullable Object, @Nullable Object> entries(Column column, int row) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = column.offset(row); i < column.offset(row + 1); i++) {
      entries.put(get(column.children().get(0), i), get(column.children().get(1), i));
    }
    return entries;
  }
}
