package io.maxcompute.connector.emulator.wire;

import java.util.concurrent.TimeUnit;

/** What Arrow counts TIMESTAMP and DATETIME values in. */
public record TimeUnits(TimeUnit timestamp, TimeUnit datetime) {
  static final TimeUnits USUAL = new TimeUnits(TimeUnit.NANOSECONDS, TimeUnit.MILLISECONDS);

  /** Drops the digits that the unit lacks, and overflows without a word, as the service may. */
  static long count(TimeUnit unit, long seconds, long nanos) {
    return seconds * unit.convert(1, TimeUnit.SECONDS) + unit.convert(nanos, TimeUnit.NANOSECONDS);
  }
}
