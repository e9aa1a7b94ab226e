package io.maxcompute.connector.emulator.store;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The expression of a generated column: a function of one other column and some constants. */
public record Generator(String function, String column, List<String> constants) {
  /** Each unit of {@code trunc_time}, and the pattern of its results. */
  private static final Map<String, DateTimeFormatter> UNITS =
      Map.of(
          "year",
          utc("uuuu"),
          "month",
          utc("uuuu-MM"),
          "day",
          utc("uuuu-MM-dd"),
          "hour",
          utc("uuuu-MM-dd HH':00:00'"));

  /** All earlier times share the partition of this one. */
  private static final Instant EARLIEST = Instant.parse("1959-12-31T23:00:00Z");

  public boolean isTruncTime() {
    return function.equals("trunc_time") && constants.size() == 1 && UNITS.containsKey(unit());
  }

  /**
   * The partition value for a DATE, DATETIME, TIMESTAMP or TIMESTAMP_NTZ. No zone counts but UTC.
   */
  public String truncate(@Nullable Object value) {
    if (value == null) {
      return "__NULL__";
    }
    Instant time;
    if (value instanceof LocalDate date) {
      time = date.atStartOfDay().toInstant(ZoneOffset.UTC);
    } else {
      time =
          value instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) value;
    }
    return requireNonNull(UNITS.get(unit())).format(time.isBefore(EARLIEST) ? EARLIEST : time);
  }

  /** The expression in SQL. */
  @Override
  public String toString() {
    return constants.stream()
        .map(text -> ", '" + text + "'")
        .collect(Collectors.joining("", function + "(" + column, ")"));
  }

  private String unit() {
    return constants.get(0).toLowerCase(Locale.ROOT);
  }

  private static DateTimeFormatter utc(String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).withZone(ZoneOffset.UTC);
  }
}
