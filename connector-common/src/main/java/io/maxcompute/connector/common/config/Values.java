package io.maxcompute.connector.common.config;

import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers for option values. Each throws IllegalArgumentException saying what it expected. */
public final class Values {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?)\\s*([a-z]*)");
  private static final String A_SIZE = "expected a size above zero, such as 64MB";
  private static final String A_DURATION = "expected a duration with a unit, such as 30s or 5 min";

  private Values() {}

  /** Bytes. Units are powers of 1024, as in Spark and Flink. */
  public static long size(String text) {
    long bytes = bytes(text, A_SIZE);
    if (bytes == 0) {
      throw new IllegalArgumentException(A_SIZE);
    }
    return bytes;
  }

  static long sizeOrZero(String text) {
    return bytes(text, "expected a size, such as 64MB or 0");
  }

  private static long bytes(String text, String expected) {
    Matcher amount = amount(text, expected);
    int shift =
        switch (amount.group(2)) {
          case "", "b", "bytes" -> 0;
          case "k", "kb", "kib" -> 10;
          case "m", "mb", "mib" -> 20;
          case "g", "gb", "gib" -> 30;
          case "t", "tb", "tib" -> 40;
          default -> throw new IllegalArgumentException(expected);
        };
    return scaled(amount, 1L << shift, expected);
  }

  static Duration duration(String text) {
    Matcher amount = amount(text, A_DURATION);
    long millis =
        switch (amount.group(2)) {
          case "ms", "milli", "millis", "millisecond", "milliseconds" -> 1;
          case "s", "sec", "secs", "second", "seconds" -> 1_000;
          case "m", "min", "mins", "minute", "minutes" -> 60_000;
          case "h", "hour", "hours" -> 3_600_000;
          case "d", "day", "days" -> 86_400_000;
          default -> throw new IllegalArgumentException(A_DURATION);
        };
    Duration duration = Duration.ofMillis(scaled(amount, millis, A_DURATION));
    if (duration.toDays() > 36_500) {
      throw new IllegalArgumentException("expected a duration of at most 36500 days");
    }
    return duration;
  }

  static Duration positiveDuration(String text) {
    Duration duration = duration(text);
    if (duration.isZero()) {
      throw new IllegalArgumentException("expected a duration of at least 1 ms");
    }
    return duration;
  }

  static Function<String, Integer> integer(int min, int max) {
    return text -> {
      if (!text.matches("\\d{1,10}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
        throw new IllegalArgumentException("expected a whole number from " + min + " to " + max);
      }
      return Integer.valueOf(text);
    };
  }

  static boolean bool(String text) {
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException("expected true or false");
    }
    return text.equalsIgnoreCase("true");
  }

  static <E extends Enum<E>> Function<String, E> oneOf(Class<E> type) {
    E[] constants = type.getEnumConstants();
    List<String> names =
        Arrays.stream(constants)
            .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();
    return text -> {
      int index = names.indexOf(text.toLowerCase(Locale.ROOT));
      if (index < 0) {
        throw new IllegalArgumentException(
            "expected one of " + String.join(", ", names) + "." + Spelling.hint(text, names));
      }
      return constants[index];
    };
  }

  static String text(String text) {
    if (text.isEmpty()) {
      throw new IllegalArgumentException("it is empty. Give a value or leave the option out");
    }
    return text;
  }

  /** Text that goes into a request header, where a line break would start another header. */
  static String token(String text) {
    if (!text(text).matches("[!-~]+")) {
      throw new IllegalArgumentException("expected printable ASCII without spaces");
    }
    return text;
  }

  static URI url(String text) {
    String expected = "expected a URL that starts with https:// or http://, with no user or query";
    try {
      URI url = new URI(text.replaceAll("/+$", ""));
      boolean web = "https".equals(url.getScheme()) || "http".equals(url.getScheme());
      boolean plain =
          url.getUserInfo() == null && url.getQuery() == null && url.getFragment() == null;
      if (!web || !plain || url.getHost() == null || url.getPort() > 65_535) {
        throw new IllegalArgumentException(expected);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(expected, e);
    }
  }

  private static Matcher amount(String text, String expected) {
    Matcher amount = AMOUNT.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!amount.matches()) {
      throw new IllegalArgumentException(expected);
    }
    return amount;
  }

  private static long scaled(Matcher amount, long unit, String expected) {
    try {
      BigDecimal value = new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit));
      return value.toBigInteger().longValueExact();
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException(expected, e);
    }
  }

  static ZoneId zone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("expected a time zone, such as UTC or Asia/Shanghai", e);
    }
  }

  static String timeFormat(String text) {
    // This throws for a letter that has no meaning.
    new DateTimeFormatterBuilder().appendPattern(text(text));
    // Such a format gives no time of day, so every hour would be taken for midnight.
    String letters = text.replaceAll("'[^']*'", "");
    if (letters.matches(".*[hK].*") && !letters.matches(".*[aB].*")) {
      throw new IllegalArgumentException(
          "it has a 12-hour clock without am or pm. For the hour of the day, write HH");
    }
    return text;
  }
}
