package io.maxcompute.connector.common.batch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Appends to and prints from DECIMAL columns of up to 38 digits. Plain numbers are handled without
 * allocation, and the rest through BigDecimal. An append that would round returns false.
 */
public final class Decimal128 {
  /** Room for a sign, "0." and 39 digits. */
  public static final int MAX_PRINTED_LENGTH = 42;

  /** Longer text is refused, because BigDecimal takes quadratic time over it. */
  public static final int MAX_PARSED_LENGTH = 1000;

  private static final int LONG_DIGITS = 18;
  private static final long[] TEN =
      LongStream.iterate(1, n -> n * 10).limit(LONG_DIGITS + 1).toArray();
  private static final Pattern NON_FINITE = Pattern.compile("(?i)[+-]?(nan|inf|infinity)");

  private Decimal128() {}

  /** Appends {@code unscaled} / 10^{@code from}. */
  static boolean append(ColumnMemory into, long unscaled, int from, int precision, int scale) {
    long shift = (long) scale - from;
    if (shift < 0 || shift > LONG_DIGITS || shift > precision) {
      return append(into, BigDecimal.valueOf(unscaled, from), precision, scale);
    }
    int digits = precision - (int) shift;
    if (digits <= LONG_DIGITS && (unscaled >= TEN[digits] || unscaled <= -TEN[digits])) {
      return false;
    }
    long factor = TEN[(int) shift];
    into.appendDecimal(Math.multiplyHigh(unscaled, factor), unscaled * factor);
    return true;
  }

  static boolean append(ColumnMemory into, BigDecimal value, int precision, int scale) {
    BigDecimal fitted = fit(value, precision, scale);
    if (fitted == null) {
      return false;
    }
    BigInteger unscaled = fitted.unscaledValue();
    long low = unscaled.longValue();
    into.appendDecimal(
        unscaled.bitLength() < 64 ? low >> 63 : unscaled.shiftRight(64).longValue(), low);
    return true;
  }

  /** Appends the number that ASCII text spells. */
  public static boolean append(
      ColumnMemory into, byte[] text, int offset, int length, int precision, int scale) {
    int end = offset + length;
    boolean negative = length > 0 && text[offset] == '-';
    int start = negative ? offset + 1 : offset;
    int at = start;
    long whole = 0;
    for (; at < end && isDigit(text[at]); at++) {
      whole = whole * 10 + (text[at] - '0');
    }
    int wholeDigits = at - start;
    long fraction = 0;
    int fractionDigits = 0;
    if (at < end && text[at] == '.') {
      for (at++; at < end && isDigit(text[at]); at++, fractionDigits++) {
        fraction = fraction * 10 + (text[at] - '0');
      }
    }
    if (at < end
        || wholeDigits == 0
        || wholeDigits > LONG_DIGITS
        || fractionDigits > scale
        || scale > LONG_DIGITS) {
      BigDecimal exact = parseExact(text, offset, length);
      return exact != null && append(into, exact, precision, scale);
    }
    if (precision - scale <= LONG_DIGITS && whole >= TEN[precision - scale]) {
      return false;
    }
    long shifted = whole * TEN[scale];
    long low = shifted + fraction * TEN[scale - fractionDigits];
    long high =
        Math.multiplyHigh(whole, TEN[scale]) + (Long.compareUnsigned(low, shifted) < 0 ? 1 : 0);
    into.appendDecimal(negative ? negatedHigh(high, low) : high, negative ? -low : low);
    return true;
  }

  /**
   * Prints as {@link BigDecimal#toPlainString} does, backwards from {@code end}, which must be at
   * least {@link #MAX_PRINTED_LENGTH}. Returns where the text starts.
   */
  public static int print(long high, long low, int scale, byte[] into, int end) {
    boolean negative = high < 0;
    long upper = negative ? negatedHigh(high, low) : high;
    long lower = negative ? -low : low;
    int at = end;
    int digits = 0;
    while (upper != 0 || lower < 0) {
      // Long division by 10^9 in 32-bit steps, until the rest fits a long.
      long middle = Long.remainderUnsigned(upper, 1_000_000_000) << 32 | lower >>> 32;
      long bottom = middle % 1_000_000_000 << 32 | lower & 0xFFFF_FFFFL;
      upper = Long.divideUnsigned(upper, 1_000_000_000);
      lower = middle / 1_000_000_000 << 32 | bottom / 1_000_000_000;
      int group = (int) (bottom % 1_000_000_000);
      for (int i = 0; i < 9; i++, group /= 10) {
        into[--at] = (byte) ('0' + group % 10);
        if (++digits == scale) {
          into[--at] = '.';
        }
      }
    }
    do {
      long rest = lower / 10;
      into[--at] = (byte) ('0' + (lower - rest * 10));
      lower = rest;
      if (++digits == scale) {
        into[--at] = '.';
      }
    } while (lower != 0 || digits <= scale);
    if (negative) {
      into[--at] = '-';
    }
    return at;
  }

  static BigDecimal toBigDecimal(long high, long low, int scale) {
    return high == low >> 63
        ? BigDecimal.valueOf(low, scale)
        : new BigDecimal(
            new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array()), scale);
  }

  /** Returns null if the text is not a number. */
  static @Nullable BigDecimal parseExact(byte[] text, int offset, int length) {
    try {
      return length > MAX_PARSED_LENGTH
          ? null
          : new BigDecimal(new String(text, offset, length, ISO_8859_1));
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** The same number at {@code scale}, or null if DECIMAL(precision, scale) cannot hold it. */
  static @Nullable BigDecimal fit(BigDecimal value, int precision, int scale) {
    if (value.signum() == 0) {
      return BigDecimal.valueOf(0, scale);
    }
    // Both checks come before setScale, which would spell out an exponent of any size.
    if (integerDigits(value) > precision - scale) {
      return null;
    }
    BigDecimal shortest = value.scale() > scale ? value.stripTrailingZeros() : value;
    return shortest.scale() > scale ? null : shortest.setScale(scale);
  }

  static long integerDigits(BigDecimal value) {
    return (long) value.precision() - value.scale();
  }

  static boolean isNonFinite(String text) {
    return NON_FINITE.matcher(text).matches();
  }

  private static long negatedHigh(long high, long low) {
    return low == 0 ? -high : ~high;
  }

  private static boolean isDigit(byte c) {
    return c >= '0' && c <= '9';
  }
}
