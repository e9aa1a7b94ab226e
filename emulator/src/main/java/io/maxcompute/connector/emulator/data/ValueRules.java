package io.maxcompute.connector.emulator.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import java.io.IOException;
import java.io.StringReader;
import java.time.LocalDate;
import java.util.List;

/** Refuses the values that the service cannot store, or is not known to. */
public record ValueRules(long maxFieldBytes) {
  private static final int MAX_JSON_DEPTH = 20;
  private static final long FIRST_DAY = LocalDate.of(0, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  // A day wider on each side, because the years are those of the project's zone.
  private static final long FIRST_SECOND = (FIRST_DAY - 1) * 86_400;
  private static final long LAST_SECOND = (LAST_DAY + 2) * 86_400;

  public void check(List<Field> fields, Batch batch) {
    for (int i = 0; i < fields.size(); i++) {
      try {
        check(batch.columns().get(i), batch.from(), batch.to(), fields.get(i).nullable());
      } catch (BadValueException e) {
        throw e.in(fields.get(i));
      }
    }
  }

  private void check(Column column, int from, int to, boolean nullable) {
    if ((nullable || !column.hasNulls()) && allFit(column, from, to)) {
      return;
    }
    for (int row = from; row < to; row++) {
      if (!column.isNull(row)) {
        if (!fits(column, row)) {
          throw new BadValueException(describe(column, row) + " does not fit " + column.type());
        }
      } else if (!nullable) {
        throw new BadValueException("NULL is not allowed");
      }
    }
  }

  /** A fast check of a whole range. After false, each value must be checked separately. */
  private boolean allFit(Column column, int from, int to) {
    return switch (column.type().kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, FLOAT, DOUBLE -> true;
      case STRING, BINARY -> column.offset(to) - column.offset(from) <= maxFieldBytes;
      case BIGINT -> allWithin(column, from, to, -Long.MAX_VALUE, Long.MAX_VALUE);
      case DATE -> allWithin(column, from, to, FIRST_DAY, LAST_DAY);
      case DECIMAL -> column.type().isWideDecimal() || Decimals.allFit(column, from, to);
      default -> false;
    };
  }

  private static boolean allWithin(Column column, int from, int to, long first, long last) {
    for (int row = from; row < to; row++) {
      if (!within(column.getLong(row), first, last)) {
        return false;
      }
    }
    return true;
  }

  private boolean fits(Column column, int row) {
    DataType type = column.type();
    return switch (type.kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, FLOAT, DOUBLE -> true;
      case BIGINT -> column.getLong(row) != Long.MIN_VALUE;
      case DECIMAL -> type.isWideDecimal() || Decimals.fits(column, row);
      case STRING, BINARY -> column.length(row) <= maxFieldBytes;
      case VARCHAR, CHAR ->
          column.length(row) <= type.size()
              || Column.characters(column.data().array(), column.offset(row), column.length(row))
                  <= type.size();
      case JSON -> column.length(row) <= maxFieldBytes && isJson(column.getBytes(row));
      case DATE -> within(column.getLong(row), FIRST_DAY, LAST_DAY);
      case DATETIME -> within(column.getLong(row), FIRST_SECOND * 1000, LAST_SECOND * 1000);
      case TIMESTAMP, TIMESTAMP_NTZ ->
          within(column.getLong(row), FIRST_SECOND, LAST_SECOND)
              && within(column.getSecondLong(row), 0, 999_999_999);
      case ARRAY, MAP, STRUCT -> {
        for (int i = 0; i < column.children().size(); i++) {
          boolean mapKey = type.kind() == Kind.MAP && i == 0;
          check(
              column.children().get(i),
              column.firstChild(row),
              column.firstChild(row + 1),
              !mapKey);
        }
        yield true;
      }
    };
  }

  private static String describe(Column column, int row) {
    if (column.type().width() == 0) {
      return "a value of " + column.length(row) + " bytes";
    }
    return column.type().kind() == Kind.DECIMAL
        ? "Decimal overflow: " + Decimals.get(column, row)
        : "the value " + column.getLong(row);
  }

  private static boolean within(long value, long first, long last) {
    return value >= first && value <= last;
  }

  private static boolean isJson(byte[] text) {
    try (JsonReader reader = new JsonReader(new StringReader(new String(text, UTF_8)))) {
      int depth = 0;
      do {
        switch (reader.peek()) {
          case BEGIN_ARRAY -> {
            reader.beginArray();
            depth++;
          }
          case BEGIN_OBJECT -> {
            reader.beginObject();
            depth++;
          }
          case END_ARRAY -> {
            reader.endArray();
            depth--;
          }
          case END_OBJECT -> {
            reader.endObject();
            depth--;
          }
          case NAME -> refuseNul(reader.nextName());
          case STRING -> refuseNul(reader.nextString());
          default -> reader.skipValue();
        }
        if (depth > MAX_JSON_DEPTH) {
          throw new BadValueException("JSON nests at most " + MAX_JSON_DEPTH + " levels deep");
        }
      } while (depth > 0);
      return reader.peek() == JsonToken.END_DOCUMENT;
    } catch (IOException e) {
      return false;
    }
  }

  private static void refuseNul(String text) {
    if (text.indexOf(0) >= 0) {
      throw new BadValueException("JSON cannot hold U+0000");
    }
  }
}
