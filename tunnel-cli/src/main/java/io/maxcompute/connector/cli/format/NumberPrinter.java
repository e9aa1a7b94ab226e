package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.batch.Decimal128;
import io.maxcompute.connector.common.batch.Vector;
import java.math.BigDecimal;
import java.util.stream.LongStream;

/** Prints numbers so that they read back the same, in any locale. One thread uses it. */
final class NumberPrinter {
  private static final long[] TENS = LongStream.iterate(1, n -> n * 10).limit(19).toArray();

  /** A double keeps any decimal of up to 15 digits unchanged. */
  private static final double EXACT_DIGITS = 1e15;

  private static final int MOST_PLAIN_DECIMALS = 20;

  private final boolean exponential;
  private final boolean trimsDecimals;
  private final byte[] digits = new byte[Decimal128.MAX_PRINTED_LENGTH];
  private final StringBuilder spelled = new StringBuilder();

  NumberPrinter(ValueFormat format) {
    exponential = format.exponential();
    trimsDecimals = format.trimsDecimals();
  }

  static void integer(long value, TextBuffer out) {
    if (value == Long.MIN_VALUE) {
      out.add(Long.toString(value));
      return;
    }
    if (value < 0) {
      out.add('-');
    }
    long size = Math.abs(value);
    // 1233 / 4096 is about log10(2).
    int width = (Long.SIZE - Long.numberOfLeadingZeros(size)) * 1233 >>> 12;
    padded(size, size >= TENS[width] ? width + 1 : Math.max(1, width), out);
  }

  /** The last {@code width} digits of a number that is not negative. */
  static void padded(long value, int width, TextBuffer out) {
    byte[] bytes = out.reserve(width);
    long rest = value;
    for (int at = out.size + width - 1; at >= out.size; at--) {
      long next = rest / 10;
      bytes[at] = (byte) ('0' + (rest - next * 10));
      rest = next;
    }
    out.size += width;
  }

  void decimal(Vector vector, int row, TextBuffer out) {
    if (vector.type().isWideDecimal()) {
      String text = vector.getString(row);
      out.add(
          Character.isDigit(text.charAt(text.length() - 1))
              ? new BigDecimal(text).stripTrailingZeros().toPlainString()
              : text);
      return;
    }
    int start =
        Decimal128.print(
            vector.getUnscaledHigh(row),
            vector.getUnscaledLong(row),
            vector.type().scale(),
            digits,
            digits.length);
    int end = digits.length;
    if (trimsDecimals && vector.type().scale() > 0) {
      while (digits[end - 1] == '0') {
        end--;
      }
      end -= digits[end - 1] == '.' ? 1 : 0;
    }
    out.add(digits, start, end);
  }

  void single(float value, TextBuffer out) {
    spelled.setLength(0);
    spelled.append(value);
    copySpelled(out);
  }

  void floating(double value, TextBuffer out) {
    double size = Math.abs(value);
    if (size >= 1e-3 && (size < 1e7 || !exponential)) {
      // Most values in tables are short decimals, which need no general algorithm.
      for (int decimals = 1; decimals <= 6 && size * TENS[decimals] < EXACT_DIGITS; decimals++) {
        long scaled = (long) (size * TENS[decimals] + 0.5);
        if (scaled / (double) TENS[decimals] == size) {
          int start =
              Decimal128.print(
                  value < 0 ? -1 : 0,
                  value < 0 ? -scaled : scaled,
                  decimals,
                  digits,
                  digits.length);
          out.add(digits, start, digits.length);
          return;
        }
      }
    }
    spelled.setLength(0);
    spelled.append(value);
    if (!exponential && spelled.indexOf("E") >= 0) {
      BigDecimal plain = new BigDecimal(spelled.toString()).stripTrailingZeros();
      if (plain.scale() <= MOST_PLAIN_DECIMALS) {
        out.add(plain.setScale(Math.max(1, plain.scale())).toPlainString());
        return;
      }
    }
    copySpelled(out);
  }

  private void copySpelled(TextBuffer out) {
    for (int i = 0; i < spelled.length(); i++) {
      out.add(spelled.charAt(i));
    }
  }
}
