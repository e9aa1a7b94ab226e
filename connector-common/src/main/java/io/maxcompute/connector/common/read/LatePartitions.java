package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns once of a partition that becomes ready after the watermark may have passed its rows.
 * Engines drop such rows in silence.
 */
public final class LatePartitions {
  private static final Logger LOG = LoggerFactory.getLogger(LatePartitions.class);

  private final Relation relation;
  private boolean warned;

  public LatePartitions(Relation relation) {
    this.relation = relation;
  }

  /**
   * @param passed the partitions whose rows have moved the watermark
   */
  public void check(TakenPartitions passed, List<PartitionSpec> next) {
    if (warned || next.isEmpty()) {
      return;
    }
    next.stream()
        .filter(passed.names()::isAheadOf)
        .findFirst()
        .ifPresent(
            late -> {
              warned = true;
              LOG.warn(
                  "Partition {} of {} became ready after others of the same or a later date were read. Windows drop its rows if they are behind the watermark."
                      + " Let the watermark's delay cover all the time that such partitions span, which is over a day for daily ones.",
                  late,
                  relation);
            });
  }
}
