package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.service.Downloads;
import java.time.Duration;
import java.util.Optional;

/**
 * Notices that partitions become ready faster than a stream reads them. One burst, such as a
 * backfill, sets one record for the backlog. A stream that cannot keep up sets one after another.
 */
final class BacklogGrowth {
  private static final int RECORDS = 5;
  private static final Duration SHORTEST_RISE = Duration.ofMinutes(10);

  private final String table;
  private boolean told;

  // Since the backlog was last at its lowest.
  private int lowest = Integer.MAX_VALUE;
  private int highest;
  private int records;
  private int taken;
  private int batches;
  private long since;

  BacklogGrowth(String table) {
    this.table = table;
  }

  void took(int partitions) {
    taken += partitions;
    batches++;
  }

  /** Call it after each look for partitions. It returns a warning at most once. */
  Optional<String> found(int waiting, long nanos) {
    if (waiting <= lowest) {
      lowest = waiting;
      highest = waiting;
      records = 0;
      taken = 0;
      batches = 0;
      since = nanos;
    } else if (waiting > highest) {
      highest = waiting;
      Duration rise = Duration.ofNanos(nanos - since);
      if (++records >= RECORDS && rise.compareTo(SHORTEST_RISE) >= 0 && !told) {
        told = true;
        return Optional.of(warning(waiting, rise));
      }
    }
    return Optional.empty();
  }

  private String warning(int waiting, Duration rise) {
    return ("The stream from %s cannot keep up. In %d minutes, %d partitions became ready and %d micro-batches took %d, so %d wait now."
            + " Raise 'scan.max-partitions-per-trigger', trigger more often, or add executors. The service opens at most %d partitions of a table in 5 minutes.")
        .formatted(
            table,
            rise.toMinutes(),
            waiting - lowest + taken,
            batches,
            taken,
            waiting,
            Downloads.SESSIONS_PER_FIVE_MINUTES);
  }
}
