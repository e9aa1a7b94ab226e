package io.maxcompute.connector.cli.format;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Arrays;

/** Caches a zone's offset for the days on which it does not change. One thread uses it. */
final class ZoneOffsets {
  /** The offset changes around that day, so only the zone's rules can tell. */
  static final int CHANGING = Integer.MIN_VALUE;

  static final int DAY = 86_400;
  private static final int SLOTS = 4096;

  private final ZoneRules rules;
  private final long[] days = new long[SLOTS];
  private final int[] offsets = new int[SLOTS];

  ZoneOffsets(ZoneId zone) {
    rules = zone.getRules();
    Arrays.fill(days, Long.MIN_VALUE);
  }

  /** Seconds ahead of UTC on an epoch day, which may be a local day or a UTC day. */
  int on(long day) {
    int slot = (int) day & (SLOTS - 1);
    if (days[slot] != day) {
      Instant before = Instant.ofEpochSecond((day - 1) * DAY);
      ZoneOffsetTransition next = rules.nextTransition(before);
      boolean steady = next == null || next.toEpochSecond() > (day + 2) * DAY;
      offsets[slot] = steady ? rules.getOffset(before).getTotalSeconds() : CHANGING;
      days[slot] = day;
    }
    return offsets[slot];
  }
}
