package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.LatePartitions;
import io.maxcompute.connector.common.read.PartitionWatcher;
import io.maxcompute.connector.common.read.PartitionWatcher.Ready;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.TakenPartitions;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.spark.runtime.RunningQuery;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for a stream's new partitions, and chooses those of each micro-batch. */
final class PartitionQueue {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionQueue.class);
  private static final Duration DEFAULT_DISCOVERY_INTERVAL = Duration.ofSeconds(10);

  private final Settings settings;
  private final Relation relation;
  private final PartitionWatcher watcher;
  private final Backlog backlog;
  private final BacklogGrowth growth;
  private final LatePartitions late;
  private long nextDiscovery = System.nanoTime();
  private boolean looksOnce;
  private boolean hasLooked;
  private boolean explainedExcess;

  PartitionQueue(Settings settings, Relation relation, PartitionWatcher watcher) {
    this.settings = settings;
    this.relation = relation;
    this.watcher = watcher;
    backlog = new Backlog(Columns.names(relation.partitionColumns()));
    growth = new BacklogGrowth(relation.toString());
    late = new LatePartitions(relation);
  }

  /** For a run that ends once it has read what is ready now. */
  void lookOnlyOnce() {
    looksOnce = true;
  }

  /** Empty if no partition is ready. Under a watermark there can be more than {@code cap}. */
  List<Ready> next(TakenPartitions taken, int cap) {
    // Also while there is a backlog, so that an earlier date that has arrived since goes first.
    if (!(looksOnce && hasLooked) && System.nanoTime() - nextDiscovery >= 0) {
      discover(taken);
    }
    if (backlog.size() == 0) {
      return List.of();
    }
    boolean watermarked = RunningQuery.mayHaveWatermark();
    List<Ready> batch =
        backlog.size() > cap && watermarked ? backlog.takeWholeDates(cap) : backlog.take(cap);
    if (batch.size() > cap && !explainedExcess) {
      explainedExcess = true;
      LOG.warn(
          "A micro-batch takes {} partitions of {}, although 'scan.max-partitions-per-trigger' is {}. The query has a watermark,"
              + " so partitions go together unless dates in their names show which come later.",
          batch.size(),
          relation,
          cap);
    }
    if (watermarked) {
      late.check(taken, batch.stream().map(Ready::partition).toList());
    }
    growth.took(batch.size());
    return batch;
  }

  Map<String, String> metrics() {
    return Map.of(
        "unreadPartitions", Integer.toString(backlog.size()),
        "oldestUnreadMillis", Long.toString(backlog.longestWait().toMillis()),
        "unreadyPartitions", Integer.toString(watcher.unready()));
  }

  private void discover(TakenPartitions taken) {
    backlog.replace(watcher.poll(taken, partition -> true, Integer.MAX_VALUE));
    hasLooked = true;
    long now = System.nanoTime();
    nextDiscovery =
        now
            + settings
                .find(Options.DISCOVERY_INTERVAL)
                .orElse(DEFAULT_DISCOVERY_INTERVAL)
                .toNanos();
    growth.found(backlog.size(), now).ifPresent(LOG::warn);
    if (looksOnce && watcher.unready() > 0) {
      LOG.warn(
          "This AvailableNow run leaves out {} of the partitions of {}, which have no done marker{}",
          watcher.unready(),
          relation,
          settings.get(Options.PARTITION_READY) == Options.Readiness.QUIET
              ? " and have changed within the last %d s. Run it again later, lower 'scan.quiet-period', or have their writer set sink.done-marker=true."
                  .formatted(settings.get(Options.QUIET_PERIOD).toSeconds())
              : ". Have their writer set sink.done-marker=true, or set scan.partition-ready=quiet.");
    }
  }
}
