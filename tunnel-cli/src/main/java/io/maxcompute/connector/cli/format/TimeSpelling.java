package io.maxcompute.connector.cli.format;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A date as people write it, with its time and zone if it has them. */
record TimeSpelling(LocalDate date, @Nullable LocalTime time, @Nullable ZoneId zone) {
  private static final String TIME =
      "(?:(?:T|,?\\s+)(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?(?:\\h?(?<half>[AP]M))?\\s?(?<zone>Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d){0,2})?)?";

  /** Only formats in which the day and the month cannot be confused. */
  private static final List<Pattern> SPELLINGS =
      Stream.of(
              "(?<year>\\d{4}|[-+]\\d{4,5})[-/.年](?<month>\\d{1,2})[-/.月](?<day>\\d{1,2})日?" + TIME,
              "(?<year>[12]\\d{3})(?<month>\\d\\d)(?<day>\\d\\d)" + TIME,
              "(?<day>\\d{1,2})[- ](?<month>[a-z]{3,9})\\.?[- ](?<year>\\d{4})" + TIME,
              "(?<month>[a-z]{3,9})\\.? (?<day>\\d{1,2}),? (?<year>\\d{4})" + TIME)
          .map(spelling -> Pattern.compile(spelling, Pattern.CASE_INSENSITIVE))
          .toList();

  private static final Pattern COMPACT = Pattern.compile("([12]\\d{7})T?(\\d\\d)(\\d\\d)(\\d\\d)");
  private static final Pattern EITHER_FIRST =
      Pattern.compile("\\d{1,2}([-/.])\\d{1,2}\\1(\\d{4}|\\d\\d)\\b.*");

  /**
   * Null if the text has none of the built-in spellings.
   *
   * @throws DateTimeException for a day or time that does not exist
   */
  static @Nullable TimeSpelling builtIn(String text) {
    String spaced =
        COMPACT.matcher(text).matches() ? COMPACT.matcher(text).replaceFirst("$1 $2:$3:$4") : text;
    for (Pattern spelling : SPELLINGS) {
      Matcher parts = spelling.matcher(spaced);
      if (parts.matches()) {
        LocalDate date =
            LocalDate.of(number(parts, "year"), month(parts.group("month")), number(parts, "day"));
        String zone = parts.group("zone");
        return new TimeSpelling(
            date,
            parts.group("hour") == null ? null : time(parts),
            zone == null ? null : ZoneId.of(zone.toUpperCase(Locale.ROOT)));
      }
    }
    return null;
  }

  static TimeSpelling of(String text, DateTimeFormatter pattern) {
    TemporalAccessor parsed = pattern.parse(text);
    LocalDate date = parsed.query(TemporalQueries.localDate());
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if (date == null) {
      throw new DateTimeException("the pattern gives no whole date; that takes yyyy, MM and dd");
    }
    if (time == null
        && Arrays.stream(ChronoField.values())
            .anyMatch(field -> field.isTimeBased() && parsed.isSupported(field))) {
      throw new DateTimeException(
          "the pattern gives no whole time; hh needs an 'a', and HH does not");
    }
    ZoneId offset = parsed.query(TemporalQueries.offset());
    return new TimeSpelling(
        date, time, offset == null ? parsed.query(TemporalQueries.zoneId()) : offset);
  }

  /** Why text that has no built-in spelling is refused. */
  static String refusalReason(String text) {
    Matcher either = EITHER_FIRST.matcher(text);
    if (either.matches()) {
      String year = either.group(1) + "y".repeat(either.group(2).length()) + "[ H:mm[:ss]]'";
      return "the day or the month may come first. Say which, with -dfp 'd%sM%s or -dfp 'M%sd%s"
          .formatted(either.group(1), year, either.group(1), year);
    }
    return text.matches("\\d+(\\.\\d+)?")
        ? "it is a number, such as a spreadsheet's serial date or an epoch time. Save it as yyyy-MM-dd HH:mm:ss, or give its pattern with -dfp"
        : "it is not a date like 2026-01-31 or 2026-01-31 23:59:00. Give its pattern with -dfp";
  }

  private static LocalTime time(Matcher parts) {
    int hour = number(parts, "hour");
    String half = parts.group("half");
    if (half != null) {
      hour =
          ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
              + (half.equalsIgnoreCase("PM") ? 12 : 0);
    }
    String fraction = Objects.requireNonNullElse(parts.group("fraction"), "");
    return LocalTime.of(
        hour,
        number(parts, "minute"),
        number(parts, "second"),
        Integer.parseInt(fraction + "0".repeat(9 - fraction.length())));
  }

  private static int month(String text) {
    if (Character.isDigit(text.charAt(0))) {
      return Integer.parseInt(text);
    }
    return Arrays.stream(Month.values())
        .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(() -> new DateTimeException("no month is called " + text))
        .getValue();
  }

  private static int number(Matcher parts, String group) {
    return Integer.parseInt(Objects.requireNonNullElse(parts.group(group), "0"));
  }
}
