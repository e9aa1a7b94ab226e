package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.read.PartitionWatcher.Ready;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The ready partitions that no micro-batch has taken yet. Spark moves its watermark between
 * micro-batches, so they go by date, whichever key holds that, and the partitions of one date stay
 * together where the cap allows.
 */
final class Backlog {
  private static final Pattern DATE = Pattern.compile("\\d{4}-?\\d{2}-?\\d{2}.*");

  private final List<Column> keys;
  private List<Ready> waiting = List.of();
  private Function<Ready, String> date = each -> "";

  Backlog(List<Column> keys) {
    this.keys = keys;
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** Call it only while this is empty. Without a date, the partitions keep their order. */
  void refill(List<Ready> ready) {
    date =
        Columns.names(keys).stream()
            .filter(
                key ->
                    ready.stream()
                        .anyMatch(each -> DATE.matcher(each.partition().value(key)).matches()))
            .findFirst()
            .<Function<Ready, String>>map(key -> each -> each.partition().value(key))
            .orElse(each -> "");
    waiting = ready.stream().sorted(Comparator.comparing(date)).toList();
  }

  List<Ready> take(int most) {
    int count = Math.min(most, waiting.size());
    int whole = count;
    while (whole > 0
        && whole < waiting.size()
        && date.apply(waiting.get(whole - 1)).equals(date.apply(waiting.get(whole)))) {
      whole--;
    }
    List<Ready> batch = waiting.subList(0, whole > 0 ? whole : count);
    waiting = waiting.subList(batch.size(), waiting.size());
    return batch;
  }
}
