package io.maxcompute.connector.emulator.data;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** DECIMAL values, to and from the text that the record format carries. */
public final class Decimals {
  private static final Set<String> SPECIAL = Set.of("nan", "inf", "-inf");

  /** Python writes a small or rounded decimal with an exponent. */
  private static final Pattern NUMBER =
      Pattern.compile("-?\\d{1,200}(\\.\\d{1,200})?([eE][-+]?\\d{1,3})?");

  private static final int LONG_DIGITS = 18;
  private static final long[] POWERS = LongStream.iterate(1, p -> p * 10).limit(19).toArray();

  private Decimals() {}

  /** Adds a value written as text. */
  public static void addText(Column column, byte[] text, int offset, int length) {
    if (column.type().isWideDecimal() || !addSmall(column, text, offset, length)) {
      String value = new String(text, offset, length, US_ASCII);
      if (column.type().size() == 0 && SPECIAL.contains(value)) {
        column.addBytes(text, offset, length);
      } else if (NUMBER.matcher(value).matches()) {
        add(column, new BigDecimal(value));
      } else {
        throw new BadValueException("'" + value + "' is not a " + column.type());
      }
    }
  }

  /** Writes a value as the service does, without trailing zeros. */
  public static void writeText(Column column, int row, Bytes out) {
    if (column.type().isWideDecimal()) {
      out.add(column.data().array(), column.offset(row), column.length(row));
      return;
    }
    long value = column.getLong(row);
    int scale = column.type().scale();
    if (column.getSecondLong(row) != value >> 63 || value == Long.MIN_VALUE) {
      byte[] text = plain(new BigDecimal(unscaled(column, row), scale));
      out.add(text, 0, text.length);
      return;
    }
    if (value < 0) {
      out.addByte('-');
      value = -value;
    }
    for (; scale > 0 && value % 10 == 0; scale--) {
      value /= 10;
    }
    int digits = 1;
    while (digits < POWERS.length && value >= POWERS[digits]) {
      digits++;
    }
    int start = out.fill('.', Math.max(digits, scale + 1) + (scale > 0 ? 1 : 0));
    int point = scale > 0 ? out.size() - 1 - scale : -1;
    for (int at = out.size() - 1; at >= start; at--) {
      if (at != point) {
        out.array()[at] = (byte) ('0' + value % 10);
        value /= 10;
      }
    }
  }

  static void add(Column column, BigDecimal value) {
    DataType type = column.type();
    int precision = type.decimalPrecision();
    int scale = type.decimalScale();
    if (value.stripTrailingZeros().scale() > scale) {
      throw new BadValueException(value + " has more fraction digits than " + type);
    }
    BigDecimal scaled = value.setScale(scale, RoundingMode.UNNECESSARY);
    if (scaled.precision() > precision) {
      throw new BadValueException("Decimal overflow: " + value + " does not fit " + type);
    }
    if (type.isWideDecimal()) {
      byte[] text = plain(value);
      column.addBytes(text, 0, text.length);
    } else {
      BigInteger unscaled = scaled.unscaledValue();
      column.addLongs(unscaled.longValue(), unscaled.shiftRight(64).longValue());
    }
  }

  /** A BigDecimal, or the String {@code nan}, {@code inf} or {@code -inf}. */
  static Object get(Column column, int row) {
    DataType type = column.type();
    if (!type.isWideDecimal()) {
      return new BigDecimal(unscaled(column, row), type.scale());
    }
    String text = new String(column.getBytes(row), US_ASCII);
    if (SPECIAL.contains(text)) {
      return text;
    }
    BigDecimal value = new BigDecimal(text);
    return type.size() == 0 ? value : value.setScale(type.scale(), RoundingMode.UNNECESSARY);
  }

  static boolean allFit(Column column, int from, int to) {
    for (int row = from; row < to; row++) {
      if (!fits(column, row)) {
        return false;
      }
    }
    return true;
  }

  static boolean fits(Column column, int row) {
    int precision = column.type().size();
    long low = column.getLong(row);
    if (column.getSecondLong(row) == low >> 63) {
      return precision > LONG_DIGITS || (low < POWERS[precision] && low > -POWERS[precision]);
    }
    return new BigDecimal(unscaled(column, row)).precision() <= precision;
  }

  /** Adds the value without an object, if it is well-formed and fits a long. */
  private static boolean addSmall(Column column, byte[] text, int offset, int length) {
    int end = offset + length;
    int start = length > 0 && text[offset] == '-' ? offset + 1 : offset;
    long value = 0;
    int fraction = 0;
    for (int i = start; i < end; i++) {
      if (text[i] >= '0' && text[i] <= '9') {
        value = value * 10 + (text[i] - '0');
      } else if (text[i] == '.' && fraction == 0 && i > start && i < end - 1) {
        fraction = end - 1 - i;
      } else {
        return false;
      }
    }
    int missing = column.type().scale() - fraction;
    if (start == end || missing < 0 || end - start + missing > LONG_DIGITS) {
      return false;
    }
    value *= start > offset ? -POWERS[missing] : POWERS[missing];
    column.addLongs(value, value >> 63);
    return true;
  }

  private static BigInteger unscaled(Column column, int row) {
    return new BigInteger(
        ByteBuffer.allocate(16)
            .putLong(column.getSecondLong(row))
            .putLong(column.getLong(row))
            .array());
  }

  private static byte[] plain(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString().getBytes(US_ASCII);
  }
}
