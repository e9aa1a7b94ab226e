package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.Objects;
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
  private final boolean given;

  /**
   * @param separator the one before the decimals
   * @param given whether the user named it
   */
  LocalNumbers(char separator, boolean given) {
    this.separator = separator;
    this.given = given;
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

  /** Null if the numbers are plain, or unless they leave just one separator possible. */
  static @Nullable LocalNumbers shownBy(List<String> values) {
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
    return needed && point != comma ? new LocalNumbers(point ? '.' : ',', false) : null;
  }

  String describe() {
    return separator == ','
        ? "its numbers have a decimal comma."
        : "its numbers have a decimal point and thousands separators.";
  }

  /** The number as the parsers take it. Text that is no number, such as NaN, stays as it is. */
  String plain(ColumnWriter column, String field) {
    String text = inAscii(field.strip());
    Matcher parts = match(separator == '.' ? POINT : COMMA, text);
    char other = separator == '.' ? ',' : '.';
    if (parts == null) {
      if (text.indexOf(other) >= 0 && text.chars().anyMatch(Character::isDigit)) {
        throw column.badValue(
            "'" + text + "'",
            "it is no number with '%s' before its decimals. --decimal-separator names that for all numbers"
                .formatted(separator));
      }
      return field;
    }
    boolean whole =
        switch (column.type().kind()) {
          case FLOAT, DOUBLE, DECIMAL -> false;
          default -> true;
        };
    // Other numbers of the file are too little evidence for a factor of a thousand.
    if (!given && !whole && text.indexOf(other) >= 0 && EITHER.matcher(text).matches()) {
      throw column.badValue(
          "'" + text + "'",
          "its '%s' may separate thousands or decimals. For thousands, give --decimal-separator '%s'"
              .formatted(other, separator));
    }
    StringBuilder plain = new StringBuilder(parts.group("sign"));
    parts.group("whole").chars().filter(Character::isDigit).forEach(plain::appendCodePoint);
    String decimals = Objects.requireNonNullElse(parts.group("decimals"), "");
    String exponent = Objects.requireNonNullElse(parts.group("exponent"), "");
    // The parser doubts 12.000 as a whole number, which the flag has settled.
    boolean onlyZeros = given && whole && exponent.isEmpty() && decimals.matches("0+");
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
