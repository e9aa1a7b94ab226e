package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.type.McType;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers with thousands separators or a decimal comma, as spreadsheets format them. */
final class LocalNumbers {
  private static final int LONGEST = 100;
  private static final Pattern POINT = spelling('.', ',');
  private static final Pattern COMMA = spelling(',', '.');
  private static final Pattern EITHER = Pattern.compile("[-+]?[1-9]\\d{0,2}[.,]\\d{3}");

  private final char separator;

  /** Whether a field's 1.000 or 1,000 is known to follow {@link #separator}. */
  private final IntPredicate isSettled;

  private LocalNumbers(char separator, IntPredicate isSettled) {
    this.separator = separator;
    this.isSettled = isSettled;
  }

  /** With the decimal separator that the user named. */
  static LocalNumbers given(char separator) {
    return new LocalNumbers(separator, field -> true);
  }

  static boolean appliesTo(McType type) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL -> true;
      default -> false;
    };
  }

  /** Replaces the typographic minus, and the full-width forms that Chinese keyboards type. */
  static String inAscii(String text) {
    char[] chars = text.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      if (chars[i] == '−') {
        chars[i] = '-';
      } else if (chars[i] >= '＋' && chars[i] <= '９') {
        chars[i] = (char) (chars[i] - '０' + '0');
      }
    }
    return new String(chars);
  }

  /**
   * Returns null if the numbers are plain, or if they fit both decimal separators or neither.
   *
   * @param byField the numbers at the start of a file
   */
  static @Nullable LocalNumbers shownBy(Map<Integer, List<String>> byField) {
    List<String> values = byField.values().stream().flatMap(List::stream).toList();
    if (values.stream().allMatch(LocalNumbers::isPlain)) {
      return null;
    }
    boolean needed = false;
    boolean point = false;
    boolean comma = false;
    for (String value : values) {
      boolean byPoint = match(POINT, value) != null;
      boolean byComma = match(COMMA, value) != null;
      needed |= (byPoint || byComma) && !isPlain(value);
      point |= byPoint && !byComma;
      comma |= byComma && !byPoint;
    }
    if (!needed || point == comma) {
      return null;
    }
    char separator = point ? '.' : ',';
    boolean grouped = values.stream().anyMatch(value -> showsThousands(value, separator));
    Set<Integer> settled = new HashSet<>(byField.keySet());
    settled.removeIf(
        field -> !grouped && !mostShowDecimals(byField.getOrDefault(field, List.of()), separator));
    return new LocalNumbers(separator, settled::contains);
  }

  /** As 1.234,5 and 1.234.567 do, which cannot be read in another way. */
  private static boolean showsThousands(String value, char separator) {
    return value.indexOf(other(separator)) >= 0 && fitsOnly(value, separator);
  }

  /**
   * One 39,5 among many such as 1.234 may be a typing mistake, so it must not multiply them by
   * 1000.
   */
  private static boolean mostShowDecimals(List<String> column, char separator) {
    long clear = column.stream().filter(value -> fitsOnly(value, separator)).count();
    long doubtful = column.stream().filter(value -> value.indexOf(other(separator)) >= 0).count();
    return clear > doubtful;
  }

  private static boolean fitsOnly(String value, char separator) {
    return match(spellingWith(separator), value) != null
        && match(spellingWith(other(separator)), value) == null;
  }

  private static Pattern spellingWith(char separator) {
    return separator == '.' ? POINT : COMMA;
  }

  private static char other(char separator) {
    return separator == '.' ? ',' : '.';
  }

  String describe() {
    return separator == ','
        ? "its numbers have a decimal comma."
        : "its numbers have a decimal point and thousands separators.";
  }

  /** The number as the parsers take it. Text that is no number, such as NaN, stays as it is. */
  String plain(ColumnWriter column, int field, String written) {
    String text = inAscii(written.strip());
    Matcher parts = match(spellingWith(separator), text);
    char other = other(separator);
    if (parts == null) {
      if (text.indexOf(other) >= 0 && text.chars().anyMatch(Character::isDigit)) {
        throw column.badValue(
            "'" + text + "'",
            "it is no number with '%s' before its decimals. --decimal-separator names that for all numbers"
                .formatted(separator));
      }
      return written;
    }
    boolean whole =
        switch (column.type().kind()) {
          case FLOAT, DOUBLE, DECIMAL -> false;
          default -> true;
        };
    boolean settled = isSettled.test(field);
    // Whole numbers have no decimals, so there only a decimal separator is in doubt.
    char doubtful = whole ? separator : other;
    if (!settled && text.indexOf(doubtful) >= 0 && EITHER.matcher(text).matches()) {
      throw column.badValue(
          "'" + text + "'",
          "its '%s' may separate thousands or decimals. For %s, give --decimal-separator '%s'"
              .formatted(doubtful, whole ? "decimals" : "thousands", separator));
    }
    StringBuilder plain = new StringBuilder(parts.group("sign"));
    parts.group("whole").chars().filter(Character::isDigit).forEach(plain::appendCodePoint);
    String decimals = Objects.requireNonNullElse(parts.group("decimals"), "");
    String exponent = Objects.requireNonNullElse(parts.group("exponent"), "");
    // The zeros are dropped, because the parser would refuse 12.000 as ambiguous.
    boolean onlyZeros = settled && whole && exponent.isEmpty() && decimals.matches("0+");
    if (!decimals.isEmpty() && !(onlyZeros && !parts.group("whole").isEmpty())) {
      plain.append('.').append(decimals);
    }
    return plain.append(exponent).toString();
  }

  private static boolean isPlain(String value) {
    for (int i = 0; i < value.length(); i++) {
      char next = value.charAt(i);
      if (next == ',' || next == '\'' || next == ' ' || next > 127) {
        return false;
      }
    }
    return value.indexOf('.') == value.lastIndexOf('.');
  }

  private static @Nullable Matcher match(Pattern spelling, String text) {
    Matcher parts = spelling.matcher(text);
    return text.length() <= LONGEST && parts.matches() ? parts : null;
  }

  private static Pattern spelling(char decimals, char thousands) {
    return Pattern.compile(
        "(?<sign>[-+]?)(?=[%1$s]?\\d)(?<whole>\\d*|[1-9]\\d{0,2}(?<group>[%2$s'’ \\u00A0\\u202F])\\d{3}(?:\\k<group>\\d{3})*)(?:[%1$s](?<decimals>\\d*))?(?<exponent>[eE][-+]?\\d+)?"
            .formatted(decimals, thousands));
  }
}
