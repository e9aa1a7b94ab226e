package io.maxcompute.connector.cli.format;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;

/** Prints dates and times. One thread uses it. */
final class TimePrinter {
  private final ValueFormat format;
  private final ZoneOffsets offsets;

  TimePrinter(ValueFormat format) {
    this.format = format;
    offsets = new ZoneOffsets(format.zone());
  }

  static void date(long epochDay, TextBuffer out) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    int year = date.getYear();
    if (year < 0 || year > 9999) {
      out.add(date.toString());
      return;
    }
    byte[] bytes = out.reserve(10);
    int at = out.size;
    pair(year / 100, bytes, at);
    pair(year % 100, bytes, at + 2);
    bytes[at + 4] = '-';
    pair(date.getMonthValue(), bytes, at + 5);
    bytes[at + 7] = '-';
    pair(date.getDayOfMonth(), bytes, at + 8);
    out.size += 10;
  }

  /** {@code zoned} is false for a time without a zone, which is stored as if it were UTC. */
  void time(long seconds, int nanos, boolean zoned, TextBuffer out) {
    DateTimeFormatter pattern = format.pattern();
    if (pattern != null) {
      out.add(
          pattern.format(
              Instant.ofEpochSecond(seconds, nanos)
                  .atZone(zoned ? format.zone() : ZoneOffset.UTC)));
      return;
    }
    int offset = zoned ? offsets.on(Math.floorDiv(seconds, ZoneOffsets.DAY)) : 0;
    if (offset != ZoneOffsets.CHANGING) {
      local(seconds + offset, nanos, out);
      return;
    }
    ZonedDateTime time = Instant.ofEpochSecond(seconds).atZone(format.zone());
    local(seconds + time.getOffset().getTotalSeconds(), nanos, out);
    // When clocks go back a time occurs twice, and without an offset it means the first.
    if (!time.equals(time.withEarlierOffsetAtOverlap())) {
      out.add(time.getOffset().getId());
    }
  }

  private static void local(long seconds, int nanos, TextBuffer out) {
    date(Math.floorDiv(seconds, ZoneOffsets.DAY), out);
    int second = Math.floorMod(seconds, ZoneOffsets.DAY);
    byte[] bytes = out.reserve(9);
    int at = out.size;
    bytes[at] = ' ';
    pair(second / 3600, bytes, at + 1);
    bytes[at + 3] = ':';
    pair(second / 60 % 60, bytes, at + 4);
    bytes[at + 6] = ':';
    pair(second % 60, bytes, at + 7);
    out.size += 9;
    if (nanos > 0) {
      out.add('.');
      NumberPrinter.padded(nanos, 9, out);
      while (out.bytes[out.size - 1] == '0') {
        out.size--;
      }
    }
  }

  private static void pair(int value, byte[] bytes, int at) {
    bytes[at] = (byte) ('0' + value / 10);
    bytes[at + 1] = (byte) ('0' + value % 10);
  }
}
