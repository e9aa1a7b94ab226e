package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.batch.Decimal128;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Reads integers, floating-point numbers and booleans from trimmed, non-empty text. */
final class NumberParser {
  private static final int SAFE_DIGITS = 18;
  private static final Pattern WHOLE =
      Pattern.compile("[-+]?\\d{1,40}(\\.\\d{0,40})?([eE][-+]?\\d{1,3})?");
  private static final Pattern GROUPED = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.\\d{3}");
  private static final Pattern SEPARATED = Pattern.compile("[-+]?\\d[\\d.]*[,'\\h][\\d.,'\\h]+");
  private static final Pattern ZERO = Pattern.compile("[-+]?[0.]+([eE].*)?");

  private static final String ROUNDED =
      "its exponent stands for digits that the text lacks, so a spreadsheet has probably rounded it. Save the file with all digits, or give --exact-exponents true if they are zeros";

  private NumberParser() {}

  static void integer(ColumnWriter column, byte[] text, int from, int to, boolean exactExponents) {
    boolean negative = text[from] == '-';
    int start = negative ? from + 1 : from;
    long value = 0;
    int at = start;
    for (; at < to && isDigit(text[at]); at++) {
      value = value * 10 + (text[at] - '0');
    }
    boolean plain = at == to && at > start && at - start <= SAFE_DIGITS + 1 && value >= 0;
    column.writeLong(
        plain
            ? (negative ? -value : value)
            : unusualInteger(column, text, from, to, exactExponents));
  }

  static void floating(ColumnWriter column, byte[] text, int from, int to) {
    // Java's grammar would also take 5d, 5f and hexadecimal.
    if (!(isDigit(text[to - 1]) || text[to - 1] == '.') || isHexadecimal(text, from, to)) {
      column.writeDouble(nonFinite(column, text, from, to));
      return;
    }
    double value;
    try {
      value =
          column.type().kind() == McType.Kind.FLOAT
              ? JavaFloatParser.parseFloat(text, from, to - from)
              : JavaDoubleParser.parseDouble(text, from, to - from);
    } catch (NumberFormatException e) {
      throw notA("number", column, text, from, to);
    }
    if (Double.isInfinite(value)
        || (value == 0 && to - from > 4 && !ZERO.matcher(string(text, from, to)).matches())) {
      throw column.badValue(ByteSearch.show(text, from, to), "it is out of the type's range");
    }
    column.writeDouble(value);
  }

  static void decimal(ColumnWriter column, byte[] text, int from, int to, boolean exactExponents) {
    if (!exactExponents && hasExponent(text, from, to)) {
      String spelled = string(text, from, to);
      if (WHOLE.matcher(spelled).matches() && lacksDigits(new BigDecimal(spelled))) {
        throw column.badValue(ByteSearch.show(text, from, to), ROUNDED);
      }
    }
    try {
      column.writeBytes(text, from, to - from);
    } catch (BadValueException e) {
      throw SEPARATED.matcher(string(text, from, to)).matches()
          ? notA("number", column, text, from, to)
          : e;
    }
  }

  static void bool(ColumnWriter column, byte[] text, int from, int to) {
    boolean yes = isWord(text, from, to, "true") || (to - from == 1 && text[from] == '1');
    if (!yes && !isWord(text, from, to, "false") && !(to - from == 1 && text[from] == '0')) {
      throw column.badValue(ByteSearch.show(text, from, to), "it is not true, false, 1 or 0");
    }
    column.writeBoolean(yes);
  }

  static boolean isDigit(byte value) {
    return value >= '0' && value <= '9';
  }

  /** Spreadsheets and data frames write whole numbers as 12.0 and 1.234E3. */
  private static long unusualInteger(
      ColumnWriter column, byte[] text, int from, int to, boolean exactExponents) {
    String spelled = string(text, from, to);
    if (!WHOLE.matcher(spelled).matches()) {
      throw notA("whole number", column, text, from, to);
    }
    BigDecimal number = new BigDecimal(spelled);
    String problem;
    if (GROUPED.matcher(spelled).matches()) {
      problem = "its point may separate thousands. Say what it means with --decimal-separator";
    } else if (number.stripTrailingZeros().scale() > 0) {
      problem = "it is not a whole number";
    } else if (number.toBigInteger().bitLength() >= Long.SIZE) {
      problem = "it is out of the type's range";
    } else if (!exactExponents && lacksDigits(number)) {
      problem = ROUNDED;
    } else {
      return number.longValue();
    }
    throw column.badValue(ByteSearch.show(text, from, to), problem);
  }

  private static boolean lacksDigits(BigDecimal number) {
    return number.scale() < 0 && number.signum() != 0;
  }

  private static boolean hasExponent(byte[] text, int from, int to) {
    int at = to - 1;
    while (at > from && (isDigit(text[at]) || text[at] == '+')) {
      at--;
    }
    return (text[at] | 0x20) == 'e';
  }

  private static double nonFinite(ColumnWriter column, byte[] text, int from, int to) {
    int start = text[from] == '-' || text[from] == '+' ? from + 1 : from;
    if (isWord(text, start, to, "nan")) {
      return Double.NaN;
    }
    if (isWord(text, start, to, "inf") || isWord(text, start, to, "infinity")) {
      return text[from] == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    throw notA("number", column, text, from, to);
  }

  private static boolean isHexadecimal(byte[] text, int from, int to) {
    return to - from > 3 && ((text[from + 1] | 0x20) == 'x' || (text[from + 2] | 0x20) == 'x');
  }

  private static boolean isWord(byte[] text, int from, int to, String lowerCase) {
    boolean same = to - from == lowerCase.length();
    for (int i = 0; same && i < lowerCase.length(); i++) {
      same = (text[from + i] | 0x20) == lowerCase.charAt(i);
    }
    return same;
  }

  private static BadValueException notA(
      String kind, ColumnWriter column, byte[] text, int from, int to) {
    String spelled = string(text, from, to);
    String advice = "";
    if (SEPARATED.matcher(spelled).matches()) {
      advice =
          ". For thousands separators or a decimal comma, name what precedes the decimals: --decimal-separator '.' or ','";
    } else if (spelled.codePoints().anyMatch(Character::isDigit)) {
      advice = ". Write ASCII digits with any minus sign in front, and no unit or brackets";
    }
    return column.badValue(ByteSearch.show(text, from, to), "it is not a " + kind + advice);
  }

  private static String string(byte[] text, int from, int to) {
    return new String(text, from, Math.min(to - from, Decimal128.MAX_PARSED_LENGTH), UTF_8);
  }
}
