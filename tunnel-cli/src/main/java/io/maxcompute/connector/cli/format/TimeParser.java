package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.Bytes;
import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.type.McType;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Objects;

/** Reads dates and times from trimmed text. One thread uses it. */
final class TimeParser {
  private static final int DATE_LENGTH = 10;
  private static final int TIME_LENGTH = 19;
  private static final int LONGEST = 200;
  private static final int MONTH_BITS = 11;
  private static final long UNUSUAL = Long.MIN_VALUE;

  private final ValueFormat format;
  private final ZoneOffsets offsets;
  private final long[] monthPrefixes = new long[1 << MONTH_BITS];
  private final int[] monthStarts = new int[1 << MONTH_BITS];
  private final byte[] monthLengths = new byte[1 << MONTH_BITS];

  TimeParser(ValueFormat format) {
    this.format = format;
    offsets = new ZoneOffsets(format.zone());
  }

  void date(ColumnWriter column, byte[] text, int from, int to) {
    long day = to - from == DATE_LENGTH ? isoDay(text, from) : UNUSUAL;
    if (day == UNUSUAL) {
      TimeSpelling spelled = spelling(column, text, from, to);
      if (spelled.time() != null && !spelled.time().equals(LocalTime.MIDNIGHT)) {
        throw column.badValue(
            ByteSearch.show(text, from, to), "a DATE cannot hold its time of day");
      }
      day = spelled.date().toEpochDay();
    }
    column.writeDate(day);
  }

  void time(ColumnWriter column, byte[] text, int from, int to) {
    if (format.pattern() != null || !isoTime(column, text, from, to)) {
      unusualTime(column, text, from, to);
    }
  }

  private boolean isoTime(ColumnWriter column, byte[] text, int from, int to) {
    int decimals = to - from - TIME_LENGTH - 1;
    if (decimals < -1
        || decimals == 0
        || decimals > 9
        || (decimals > 0 && text[from + TIME_LENGTH] != '.')) {
      return false;
    }
    if ((text[from + 10] != ' ' && text[from + 10] != 'T')
        || text[from + 13] != ':'
        || text[from + 16] != ':') {
      return false;
    }
    long day = isoDay(text, from);
    int hour = digits(text, from + 11, 2);
    int minute = digits(text, from + 14, 2);
    int second = digits(text, from + 17, 2);
    int nanos = digits(text, from + TIME_LENGTH + 1, decimals);
    if (day == UNUSUAL
        || (hour | minute | second | nanos) < 0
        || hour > 23
        || minute > 59
        || second > 59) {
      return false;
    }
    int offset = column.type().kind() == McType.Kind.TIMESTAMP_NTZ ? 0 : offsets.on(day);
    if (offset == ZoneOffsets.CHANGING) {
      return false;
    }
    for (int i = decimals; nanos > 0 && i < 9; i++) {
      nanos *= 10;
    }
    column.writeTimestamp(
        day * ZoneOffsets.DAY + (hour * 3600 + minute * 60 + second - offset), nanos);
    return true;
  }

  private void unusualTime(ColumnWriter column, byte[] text, int from, int to) {
    TimeSpelling spelled = spelling(column, text, from, to);
    ZoneId zone = Objects.requireNonNullElse(spelled.zone(), format.zone());
    if (column.type().kind() == McType.Kind.TIMESTAMP_NTZ) {
      if (spelled.zone() != null && !zone.normalized().equals(ZoneOffset.UTC)) {
        throw column.badValue(ByteSearch.show(text, from, to), "the type cannot hold its zone");
      }
      zone = ZoneOffset.UTC;
    }
    ZonedDateTime time = spelled.date().atStartOfDay(zone);
    if (spelled.time() != null) {
      LocalDateTime local = spelled.date().atTime(spelled.time());
      if (zone.getRules().getValidOffsets(local).isEmpty()) {
        throw column.badValue(
            ByteSearch.show(text, from, to),
            "clocks in " + zone + " skipped that time. Give the file's zone with -tz");
      }
      time = local.atZone(zone);
    }
    column.writeTimestamp(time.toEpochSecond(), time.getNano());
  }

  private TimeSpelling spelling(ColumnWriter column, byte[] text, int from, int to) {
    String spelled = new String(text, from, Math.min(to - from, LONGEST), UTF_8);
    DateTimeFormatter pattern = format.pattern();
    String problem;
    try {
      return pattern == null ? builtIn(column, spelled) : TimeSpelling.of(spelled, pattern);
    } catch (DateTimeException e) {
      problem =
          (pattern == null ? "there is no such date or time (" : "it does not fit -dfp (")
              + e.getMessage()
              + ")";
    }
    // Scripts give the pattern for their times, and their DATE columns keep the usual spelling.
    if (pattern != null && column.type().kind() == McType.Kind.DATE) {
      try {
        TimeSpelling usual = TimeSpelling.builtIn(spelled);
        if (usual != null) {
          return usual;
        }
      } catch (DateTimeException e) {
        problem = "there is no such date (" + e.getMessage() + ")";
      }
    }
    throw column.badValue(ByteSearch.show(text, from, to), problem);
  }

  private static TimeSpelling builtIn(ColumnWriter column, String text) {
    TimeSpelling spelled = TimeSpelling.builtIn(text);
    if (spelled == null) {
      throw column.badValue("'" + text + "'", TimeSpelling.refusalReason(text));
    }
    return spelled;
  }

  private long isoDay(byte[] text, int from) {
    // Most dates of a file are in a few months, so the "yyyy-MM-" prefix is cached.
    long prefix = Bytes.getLong(text, from);
    int slot = (int) (prefix * 0x9E3779B97F4A7C15L >>> (Long.SIZE - MONTH_BITS));
    if (monthPrefixes[slot] != prefix) {
      int year = digits(text, from, 4);
      int month = digits(text, from + 5, 2);
      if (text[from + 4] != '-' || text[from + 7] != '-' || year < 0 || month < 1 || month > 12) {
        return UNUSUAL;
      }
      LocalDate first = LocalDate.of(year, month, 1);
      monthPrefixes[slot] = prefix;
      monthStarts[slot] = (int) first.toEpochDay();
      monthLengths[slot] = (byte) first.lengthOfMonth();
    }
    int day = digits(text, from + 8, 2);
    return day < 1 || day > monthLengths[slot] ? UNUSUAL : monthStarts[slot] + (day - 1L);
  }

  /** Returns a negative number if a byte is not a digit. */
  private static int digits(byte[] text, int from, int count) {
    int value = 0;
    for (int at = from; at < from + count; at++) {
      if (!NumberParser.isDigit(text[at])) {
        return -1;
      }
      value = value * 10 + (text[at] - '0');
    }
    return value;
  }
}
