package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.read.PartitionWatcher.Ready;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The ready partitions that no micro-batch has taken yet, oldest date first.
 *
 * <p>Spark moves its watermark between micro-batches, so under a watermark a micro-batch may end
 * only where all that remains is later. Nothing but a date in a partition's name shows that. Any
 * other key may be a region, whose rows are of all times.
 */
final class Backlog {
  /** What follows the date may be an hour, or just as well a region. */
  private static final Pattern DATE =
      Pattern.compile("((?:19|20)\\d\\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\\d|3[01])");

  private static final int NO_DATE = 0;

  private final List<String> keys;
  private List<String> dateKeys = List.of();
  private List<Ready> waiting = List.of();
  private Map<PartitionSpec, Long> foundAt = new HashMap<>();

  Backlog(List<String> keys) {
    this.keys = keys;
  }

  int size() {
    return waiting.size();
  }

  /** How long the partition that was found first has waited. */
  Duration longestWait() {
    long now = System.nanoTime();
    return Duration.ofNanos(foundAt.values().stream().mapToLong(at -> now - at).max().orElse(0));
  }

  /** Takes all that is ready now, in key order, in place of what was. */
  void replace(List<Ready> ready) {
    dateKeys =
        keys.stream()
            .filter(key -> ready.stream().anyMatch(each -> date(each, key) != NO_DATE))
            .toList();
    waiting =
        dateKeys.isEmpty()
            ? ready
            : ready.stream()
                .sorted(Comparator.comparingInt(each -> date(each, dateKeys.get(0))))
                .toList();
    long now = System.nanoTime();
    Map<PartitionSpec, Long> earlier = foundAt;
    foundAt = new HashMap<>();
    ready.forEach(
        each -> foundAt.put(each.partition(), earlier.getOrDefault(each.partition(), now)));
  }

  List<Ready> take(int most) {
    List<Ready> batch = waiting.subList(0, Math.min(most, waiting.size()));
    waiting = waiting.subList(batch.size(), waiting.size());
    batch.forEach(each -> foundAt.remove(each.partition()));
    return batch;
  }

  /** As many whole dates as fit, and at least one. Without dates, everything. */
  List<Ready> takeWholeDates(int most) {
    NavigableSet<Integer> ends = new TreeSet<>();
    if (!dateKeys.isEmpty()) {
      IntStream.range(1, waiting.size()).forEach(ends::add);
      // Of several keys with dates, any may be the one that the rows' times follow.
      dateKeys.forEach(key -> ends.retainAll(endsBetweenDates(key)));
    }
    ends.add(waiting.size());
    return take(Objects.requireNonNullElse(ends.floor(most), ends.first()));
  }

  /** The positions before which every date of this key is earlier than any from there on. */
  private Set<Integer> endsBetweenDates(String key) {
    int[] dates = waiting.stream().mapToInt(each -> date(each, key)).toArray();
    if (IntStream.of(dates).anyMatch(date -> date == NO_DATE)) {
      return Set.of();
    }
    int[] latestSoFar = dates.clone();
    Arrays.parallelPrefix(latestSoFar, Math::max);
    Set<Integer> ends = new HashSet<>();
    int earliestLeft = Integer.MAX_VALUE;
    for (int end = dates.length - 1; end > 0; end--) {
      earliestLeft = Math.min(earliestLeft, dates[end]);
      if (latestSoFar[end - 1] < earliestLeft) {
        ends.add(end);
      }
    }
    return ends;
  }

  /** As a number such as 20260131. */
  private static int date(Ready ready, String key) {
    Matcher date = DATE.matcher(ready.partition().value(key));
    return date.lookingAt()
        ? Integer.parseInt(date.group(1) + date.group(2) + date.group(3))
        : NO_DATE;
  }
}
