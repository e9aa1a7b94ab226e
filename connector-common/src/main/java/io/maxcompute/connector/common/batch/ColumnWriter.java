package io.maxcompute.connector.common.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.type.McType.Kind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Appends values to one column, or to one level of a nested column. A value is stored unchanged,
 * except that time below the type's unit is floored, or else refused with a {@link
 * BadValueException}. Calling a method that does not fit the type is an IllegalStateException.
 *
 * <p>A nested value is {@link #begin}, writes to the child writers, and {@link #end}.
 */
public final class ColumnWriter {
  private static final int DAY = 86_400;
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long FIRST_SECOND = LocalDate.of(0, 1, 1).toEpochDay() * DAY;
  private static final long END_SECOND = (LAST_DAY + 1) * DAY;

  private final String path;
  private final McType type;
  private final Kind kind;
  private final ColumnMemory memory;
  private final ColumnWriter[] children;
  private final @Nullable String nullRule;
  private final long maxFieldSize;
  private final RowSize rowSize;
  private final int entryBytes;

  ColumnWriter(Vector vector, @Nullable String nullRule, long maxFieldSize, RowSize rowSize) {
    this.path = vector.path();
    this.type = vector.type();
    this.kind = type.kind();
    this.memory = vector.memory();
    this.nullRule = nullRule;
    this.maxFieldSize = maxFieldSize;
    this.rowSize = rowSize;
    this.children = new ColumnWriter[memory.childCount()];
    int bytes = 0;
    for (int i = 0; i < children.length; i++) {
      String childRule = kind == Kind.MAP && i == 0 ? "a map key cannot be NULL" : null;
      children[i] = new ColumnWriter(vector.field(i), childRule, maxFieldSize, rowSize);
      bytes += memory.child(i).minValueBytes();
    }
    this.entryBytes = bytes;
  }

  /** The column's name, followed by the path to this level, as in {@code tags.element}. */
  public String path() {
    return path;
  }

  public McType type() {
    return type;
  }

  /** The least memory that one more entry of an ARRAY or MAP takes. */
  public int entryBytes() {
    return entryBytes;
  }

  public void writeNull() {
    if (nullRule != null) {
      throw badValue("NULL", nullRule);
    }
    memory.appendNull();
  }

  public void writeBoolean(boolean value) {
    expect(kind == Kind.BOOLEAN);
    memory.appendBit(value);
  }

  /** Writes to any of the four integer types. */
  public void writeLong(long value) {
    if (kind == Kind.BIGINT) {
      checkRange(value, -Long.MAX_VALUE, Long.MAX_VALUE);
      memory.appendLong(value);
    } else if (kind == Kind.INT) {
      checkRange(value, Integer.MIN_VALUE, Integer.MAX_VALUE);
      memory.appendInt((int) value);
    } else if (kind == Kind.SMALLINT) {
      checkRange(value, Short.MIN_VALUE, Short.MAX_VALUE);
      memory.appendShort((short) value);
    } else {
      expect(kind == Kind.TINYINT);
      checkRange(value, Byte.MIN_VALUE, Byte.MAX_VALUE);
      memory.appendByte((byte) value);
    }
  }

  /** Writes to a FLOAT or a DOUBLE. */
  public void writeFloat(float value) {
    if (kind == Kind.FLOAT) {
      memory.appendInt(Float.floatToRawIntBits(value));
    } else {
      writeDouble(value);
    }
  }

  /** Writes to a DOUBLE, or to a FLOAT that can hold the value exactly. */
  public void writeDouble(double value) {
    if (kind == Kind.DOUBLE) {
      memory.appendLong(Double.doubleToRawLongBits(value));
      return;
    }
    expect(kind == Kind.FLOAT);
    if ((float) value != value && !Double.isNaN(value)) {
      throw badValue(value, "it would lose digits. Cast it to FLOAT first");
    }
    writeFloat((float) value);
  }

  /** Writes {@code unscaled} / 10^{@code scale} to a DECIMAL of any precision and scale. */
  public void writeDecimal(long unscaled, int scale) {
    if (memory.layout != Layout.DECIMAL128
        || !Decimal128.append(memory, unscaled, scale, type.precision(), type.scale())) {
      writeDecimal(BigDecimal.valueOf(unscaled, scale));
    }
  }

  public void writeDecimal(BigDecimal value) {
    expect(kind == Kind.DECIMAL);
    if (memory.layout == Layout.DECIMAL128
        && Decimal128.append(memory, value, type.precision(), type.scale())) {
      return;
    }
    BigDecimal fitted = Decimal128.fit(value, type.precision(), type.scale());
    if (fitted == null) {
      int integerDigits = type.precision() - type.scale();
      throw badValue(
          Math.abs((long) value.scale()) < 80 ? value.toPlainString() : value,
          Decimal128.integerDigits(value) > integerDigits
              ? "it has more than " + integerDigits + " digits before the point"
              : "it has more than " + type.scale() + " digits after the point. Round it first");
    }
    byte[] text = fitted.toPlainString().getBytes(US_ASCII);
    appendBytes(text, 0, text.length);
  }

  /** Writes to the same types as {@link #writeBytes(byte[], int, int)}, as UTF-8. */
  public void writeString(String value) {
    if (!TextRules.isWellFormed(value)) {
      throw badValue(
          "'" + value + "'", "it holds half of a surrogate pair, which UTF-8 cannot encode");
    }
    writeBytes(value.getBytes(UTF_8));
  }

  public void writeBytes(byte[] value) {
    writeBytes(value, 0, value.length);
  }

  /** Copies bytes to a STRING, VARCHAR, CHAR, JSON or BINARY, or parses them for a DECIMAL. */
  public void writeBytes(byte[] bytes, int offset, int length) {
    if (kind == Kind.DECIMAL) {
      writeDecimalText(bytes, offset, length);
      return;
    }
    expect(memory.layout == Layout.BYTES);
    if (length > maxFieldSize) {
      throw badValue(
          TextRules.show(bytes, offset, length),
          "it has %s bytes, and the limit is %s. The project property odps.sql.cfile2.field.maxsize raises it"
              .formatted(length, maxFieldSize));
    }
    if (kind != Kind.STRING && kind != Kind.BINARY) {
      String rule = TextRules.violation(type, bytes, offset, length);
      if (rule != null) {
        throw badValue(TextRules.show(bytes, offset, length), rule);
      }
    }
    appendBytes(bytes, offset, length);
  }

  /** Writes days since 1970 to a DATE. */
  public void writeDate(long epochDay) {
    expect(kind == Kind.DATE);
    if (epochDay < FIRST_DAY || epochDay > LAST_DAY) {
      throw badValue(
          epochDay == (int) epochDay
              ? LocalDate.ofEpochDay(epochDay)
              : epochDay + " days from 1970",
          "the year must be 0001 to 9999");
    }
    memory.appendInt((int) epochDay);
  }

  /** Like {@link #writeTimestamp}, from microseconds since 1970. */
  public void writeMicros(long micros) {
    writeTimestamp(Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000);
  }

  /**
   * Writes to a DATETIME, a TIMESTAMP or, counting as if in UTC, a TIMESTAMP_NTZ.
   *
   * @param nanos after {@code seconds}, from 0 to 999,999,999
   */
  public void writeTimestamp(long seconds, int nanos) {
    expect(
        (kind == Kind.DATETIME || memory.layout == Layout.TIMESTAMP)
            && nanos >= 0
            && nanos < 1_000_000_000);
    // The year depends on the zone: the end of 9999 in New York is in the year 10000 in UTC.
    int slack = kind == Kind.TIMESTAMP_NTZ ? 0 : DAY;
    if (seconds < FIRST_SECOND - slack || seconds >= END_SECOND + slack) {
      throw badValue(showTime(seconds, nanos), "the year must be 0000 to 9999");
    }
    if (kind == Kind.DATETIME) {
      memory.appendLong(seconds * 1000 + nanos / 1_000_000);
    } else {
      memory.appendTimestamp(seconds, nanos);
    }
  }

  /**
   * Writes NULL or an object of the kinds that {@link Vector#get} returns; byte[] serves as text.
   */
  public void writeObject(@Nullable Object value) {
    if (value == null) {
      writeNull();
    } else if (!PlainValues.write(this, value)) {
      throw badValue(value, "the column cannot take this " + value.getClass().getSimpleName());
    }
  }

  /** Starts an ARRAY, MAP or STRUCT. */
  public void begin() {
    expect(children.length > 0);
  }

  /** Takes an ARRAY's elements. */
  public ColumnWriter element() {
    return children[0];
  }

  /** Takes a MAP's keys. */
  public ColumnWriter key() {
    return children[0];
  }

  /** Takes a MAP's values, as many as its keys. */
  public ColumnWriter value() {
    return children[1];
  }

  /** Takes at most one value for each STRUCT. */
  public ColumnWriter field(int index) {
    return children[index];
  }

  /** Completes an ARRAY, MAP or STRUCT, with NULL in the fields that were not written. */
  public void end() {
    if (kind == Kind.STRUCT) {
      for (ColumnWriter field : children) {
        field.fillTo(memory.count + 1);
      }
    } else {
      int total = children[0].memory.count;
      expect(total == children[children.length - 1].memory.count);
      int entries = total - (memory.count == 0 ? 0 : memory.offset(memory.count));
      if (!rowSize.add((long) entries * entryBytes)) {
        throw rowTooLarge("of " + entries + " entries");
      }
    }
    memory.endNested();
  }

  /** An error that names this column, for a caller with rules of its own. */
  public BadValueException badValue(Object value, String reason) {
    return new BadValueException(path, type, value.toString(), reason);
  }

  void fillTo(int count) {
    if (memory.count != count) {
      expect(memory.count == count - 1);
      writeNull();
    }
  }

  private void writeDecimalText(byte[] text, int offset, int length) {
    if (memory.layout == Layout.DECIMAL128
        && Decimal128.append(memory, text, offset, length, type.precision(), type.scale())) {
      return;
    }
    BigDecimal exact = Decimal128.parseExact(text, offset, length);
    if (exact != null) {
      writeDecimal(exact);
    } else if (type.isLegacyDecimal()
        && Decimal128.isNonFinite(new String(text, offset, length, US_ASCII))) {
      appendBytes(text, offset, length);
    } else {
      throw badValue(TextRules.show(text, offset, length), "it is not a decimal number");
    }
  }

  private void appendBytes(byte[] bytes, int offset, int length) {
    if (!rowSize.add(length)) {
      throw rowTooLarge(TextRules.show(bytes, offset, length));
    }
    memory.addBytes(bytes, offset, length);
    memory.endBytes();
  }

  private BadValueException rowTooLarge(String value) {
    return badValue(
        value, "it takes its row past the limit of " + (RowSize.MAX_ROW_BYTES >> 20) + " MB");
  }

  private void checkRange(long value, long min, long max) {
    if (value < min || value > max) {
      throw badValue(value, "it must be " + min + " to " + max);
    }
  }

  private void expect(boolean fits) {
    if (!fits) {
      throw new IllegalStateException("This call does not fit column " + path + " (" + type + ")");
    }
  }

  private static String showTime(long seconds, int nanos) {
    try {
      return Instant.ofEpochSecond(seconds, nanos).toString();
    } catch (DateTimeException e) {
      return seconds + " seconds from 1970";
    }
  }
}
