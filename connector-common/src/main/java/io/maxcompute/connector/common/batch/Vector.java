package io.maxcompute.connector.common.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column, or of one level of a nested column. A vector and its children keep
 * their identity when the batch is refilled; the arrays behind them do not.
 *
 * <p>Getters check neither the type nor for NULL: call the one that fits {@link #type()}, after
 * {@link #isNull}. The class is final so that those calls inline.
 */
public final class Vector {
  private final String path;
  private final McType type;
  private final Vector[] children;
  private final ColumnMemory memory;

  Vector(String path, McType type) {
    this.path = path;
    this.type = type;
    this.children =
        type.children().stream()
            .map(child -> new Vector(path + "." + child.name(), child.type()))
            .toArray(Vector[]::new);
    this.memory =
        new ColumnMemory(
            Layout.of(type),
            Arrays.stream(children).map(Vector::memory).toArray(ColumnMemory[]::new));
  }

  /** The column's name, followed by the path to this level, as in {@code tags.element}. */
  public String path() {
    return path;
  }

  public McType type() {
    return type;
  }

  /** For the wire codecs. */
  public ColumnMemory memory() {
    return memory;
  }

  public int nullCount() {
    return memory.nullCount;
  }

  public boolean isNull(int row) {
    return memory.isNull(row);
  }

  public boolean getBoolean(int row) {
    return (memory.slots[memory.slotsAt + (row >> 3)] & (1 << (row & 7))) != 0;
  }

  /** A TINYINT. */
  public byte getByte(int row) {
    return memory.slots[memory.slotsAt + row];
  }

  /** A SMALLINT or a TINYINT. */
  public short getShort(int row) {
    return memory.layout == Layout.INT16
        ? Bytes.getShort(memory.slots, memory.slotsAt + (row << 1))
        : getByte(row);
  }

  /** An INT or a narrower integer, or a DATE as days since 1970. */
  public int getInt(int row) {
    return memory.layout == Layout.INT32
        ? Bytes.getInt(memory.slots, memory.slotsAt + (row << 2))
        : getShort(row);
  }

  /** Any integer, or a DATETIME as milliseconds since 1970. */
  public long getLong(int row) {
    return memory.layout == Layout.INT64
        ? Bytes.getLong(memory.slots, memory.slotsAt + (row << 3))
        : getInt(row);
  }

  public float getFloat(int row) {
    return Float.intBitsToFloat(Bytes.getInt(memory.slots, memory.slotsAt + (row << 2)));
  }

  /** A DOUBLE or a FLOAT. */
  public double getDouble(int row) {
    return memory.layout == Layout.FLOAT64
        ? Double.longBitsToDouble(Bytes.getLong(memory.slots, memory.slotsAt + (row << 3)))
        : getFloat(row);
  }

  /** A TIMESTAMP's seconds since 1970; for TIMESTAMP_NTZ, as if it were in UTC. */
  public long getSeconds(int row) {
    return Bytes.getLong(memory.slots, memory.slotsAt + row * 12);
  }

  /** A timestamp's nanoseconds after {@link #getSeconds}, from 0 to 999,999,999. */
  public int getNanos(int row) {
    return Bytes.getInt(memory.slots, memory.slotsAt + row * 12 + 8);
  }

  /** A DATETIME or either timestamp as microseconds since 1970, floored. */
  public long getMicros(int row) {
    try {
      return memory.layout == Layout.INT64
          ? Math.multiplyExact(getLong(row), 1000)
          : Math.addExact(Math.multiplyExact(getSeconds(row), 1_000_000), getNanos(row) / 1000);
    } catch (ArithmeticException e) {
      throw new BadValueException(
          path, type, String.valueOf(get(row)), "it is too far from 1970 to count in microseconds");
    }
  }

  /** The array that holds all text and BINARY values, and the text of wide decimals. */
  public byte[] bytes() {
    return memory.data;
  }

  /** Where a value starts: in {@link #bytes()}, or for an ARRAY or MAP in the child vectors. */
  public int offset(int row) {
    return memory.dataAt + memory.offset(row);
  }

  /** A value's number of bytes, or for an ARRAY or MAP its number of entries. */
  public int length(int row) {
    return memory.offset(row + 1) - memory.offset(row);
  }

  /** A copy of the value's bytes. */
  public byte[] getBytes(int row) {
    int offset = offset(row);
    return Arrays.copyOfRange(memory.data, offset, offset + length(row));
  }

  /** Text decoded as UTF-8, or the exact text of any DECIMAL. */
  public String getString(int row) {
    return memory.layout == Layout.DECIMAL128
        ? getDecimal(row).toPlainString()
        : new String(memory.data, offset(row), length(row), UTF_8);
  }

  /**
   * Whether {@link #getUnscaledLong} is the whole of a DECIMAL, as it always is up to 18 digits.
   */
  public boolean decimalFitsLong(int row) {
    return memory.layout == Layout.DECIMAL128 && getUnscaledHigh(row) == getUnscaledLong(row) >> 63;
  }

  /** The low 64 bits of the unscaled value of a DECIMAL of up to 38 digits. */
  public long getUnscaledLong(int row) {
    return Bytes.getLong(memory.slots, memory.slotsAt + (row << 4));
  }

  /** The high 64 bits of the unscaled value of a DECIMAL of up to 38 digits. */
  public long getUnscaledHigh(int row) {
    return Bytes.getLong(memory.slots, memory.slotsAt + (row << 4) + 8);
  }

  /**
   * Any DECIMAL, exactly, at its type's scale.
   *
   * @throws BadValueException for nan or an infinity
   */
  public BigDecimal getDecimal(int row) {
    return memory.layout == Layout.DECIMAL128
        ? Decimal128.toBigDecimal(getUnscaledHigh(row), getUnscaledLong(row), type.scale())
        : getDecimal(row, type.precision(), type.scale());
  }

  /**
   * Any DECIMAL as one of the given size, such as (38,18) for a wide one.
   *
   * @throws BadValueException if the value would change
   */
  public BigDecimal getDecimal(int row, int precision, int scale) {
    BigDecimal exact =
        memory.layout == Layout.DECIMAL128
            ? getDecimal(row)
            : Decimal128.parseExact(memory.data, offset(row), length(row));
    BigDecimal fitted = exact == null ? null : Decimal128.fit(exact, precision, scale);
    if (fitted == null) {
      throw new BadValueException(
          path,
          type,
          getString(row),
          "it does not fit DECIMAL(%s,%s). Declare the column as a string to read it exactly"
              .formatted(precision, scale));
    }
    return fitted;
  }

  /** An ARRAY's elements. */
  public Vector element() {
    return children[0];
  }

  /** A MAP's keys. */
  public Vector key() {
    return children[0];
  }

  /** A MAP's values. */
  public Vector value() {
    return children[1];
  }

  /** A STRUCT's field, whose rows are numbered like this vector's. */
  public Vector field(int index) {
    return children[index];
  }

  /**
   * The value as a plain object: Boolean, Byte, Short, Integer, Long, Float, Double, BigDecimal (or
   * the String of a nan or infinity), String, byte[] (BINARY), LocalDate, Instant (DATETIME and
   * TIMESTAMP), LocalDateTime (TIMESTAMP_NTZ), List (ARRAY, and a STRUCT's fields), or an ordered
   * Map.
   */
  public @Nullable Object get(int row) {
    return isNull(row) ? null : PlainValues.read(this, row);
  }
}
