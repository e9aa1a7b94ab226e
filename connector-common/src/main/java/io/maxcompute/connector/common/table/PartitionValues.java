package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a partition value may be, and what its text means under its key's type. */
public final class PartitionValues {
  private static final int MAX_LENGTH = 255;

  // The service leaves every other character undefined, and its requests cannot escape , = / or '.
  private static final Pattern SAFE = Pattern.compile("[A-Za-z0-9 :_$#.!@-]+");

  private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?[0-9]{1,255}");

  private static final Pattern TRAILING_SPACES = Pattern.compile(" ++$");

  private PartitionValues() {}

  /**
   * Returns the text under which the value is stored, or refuses a value that might be read back
   * changed.
   */
  public static String checkWritable(Column key, @Nullable String given) {
    // Engines pad a CHAR, and the padding is no part of its value.
    String value = given != null && isChar(key) ? canonical(key, given) : given;
    if (value == null || value.isEmpty()) {
      throw refused(
          key,
          value,
          "a partition value cannot be NULL or empty. The option 'sink.null-partition' gives one to stand for it");
    }
    if (isInteger(key)) {
      return Long.toString(integer(key, value));
    }
    McType.Kind kind = key.type().kind();
    boolean bounded = kind == McType.Kind.VARCHAR || kind == McType.Kind.CHAR;
    int limit = bounded ? Math.min(MAX_LENGTH, key.type().length()) : MAX_LENGTH;
    if (value.length() > limit) {
      throw refused(key, value, "it is longer than " + limit + " characters");
    }
    if (!SAFE.matcher(value).matches() || !value.equals(value.strip())) {
      throw refused(
          key, value, "use ASCII letters, digits, inner spaces and the characters : _ $ # . ! @ -");
    }
    return value;
  }

  public static boolean isWritable(Column key, String value) {
    try {
      checkWritable(key, value);
      return true;
    } catch (MaxComputeException refused) {
      return false;
    }
  }

  /**
   * Whether two texts are one value of the key's type, as {@code 01} and {@code 1} are for an INT.
   */
  public static boolean same(Column key, String left, String right) {
    return canonical(key, left).equals(canonical(key, right));
  }

  /**
   * The standard spelling of a value, such as {@code 1} for {@code 01}. Text that is not of the
   * key's type is returned unchanged.
   */
  public static String canonical(Column key, String value) {
    if (isInteger(key)) {
      BigInteger number = number(value);
      return number == null ? value : number.toString();
    }
    return isChar(key) ? TRAILING_SPACES.matcher(value).replaceFirst("") : value;
  }

  /** Whether a value of this key can be stored under more than one text. */
  public static boolean hasSeveralSpellings(Column key) {
    return isInteger(key) || isChar(key);
  }

  /** False for the text, or the number out of range, that old projects allow in an integer key. */
  public static boolean isOfType(Column key, String value) {
    if (!isInteger(key)) {
      return true;
    }
    BigInteger number = number(value);
    return number != null
        && number.bitLength() < integerBits(key)
        && number.longValue() != Long.MIN_VALUE;
  }

  /** Whether the key is of an integer type. Every other key holds text. */
  public static boolean isInteger(Column key) {
    return integerBits(key) > 0;
  }

  /** The value of an integer key. */
  public static long integer(Column key, String value) {
    try {
      long number = Long.parseLong(value);
      int unused = Long.SIZE - integerBits(key);
      if (number != Long.MIN_VALUE && number << unused >> unused == number) {
        return number;
      }
      throw refused(key, value, "it is out of the type's range");
    } catch (NumberFormatException e) {
      throw refused(key, value, "it is not a whole number in the type's range");
    }
  }

  /**
   * Orders by the given keys: numbers by size, text by character. Old projects let an integer key
   * hold text, which comes after the numbers.
   */
  public static Comparator<PartitionSpec> order(List<Column> keys) {
    Comparator<PartitionSpec> order = (unusedLeft, unusedRight) -> 0;
    for (Column key : keys) {
      if (isInteger(key)) {
        order =
            order.thenComparing(
                spec -> number(spec.value(key.name())),
                Comparator.nullsLast(Comparator.naturalOrder()));
      }
      order = order.thenComparing(spec -> canonical(key, spec.value(key.name())));
    }
    return order;
  }

  /** The number that the text spells, of any size; null for other text. */
  public static @Nullable BigInteger number(String value) {
    return WHOLE_NUMBER.matcher(value).matches() ? new BigInteger(value) : null;
  }

  private static boolean isChar(Column key) {
    return key.type().kind() == McType.Kind.CHAR;
  }

  private static int integerBits(Column key) {
    return switch (key.type().kind()) {
      case TINYINT -> Byte.SIZE;
      case SMALLINT -> Short.SIZE;
      case INT -> Integer.SIZE;
      case BIGINT -> Long.SIZE;
      default -> 0;
    };
  }

  private static MaxComputeException refused(Column key, @Nullable String value, String reason) {
    String shown =
        value == null
            ? "NULL"
            : "'" + (value.length() > 80 ? value.substring(0, 80) + "..." : value) + "'";
    return new MaxComputeException(
            "Cannot use "
                + shown
                + " for partition column "
                + key.name()
                + " ("
                + key.type().toSql()
                + "): "
                + reason)
        .permanent();
  }
}
