package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.table.TableId;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delays a query's next micro-batch until the budget has paid for the blocks of those before. */
public final class MicroBatchPace {
  private static final Logger LOG = LoggerFactory.getLogger(MicroBatchPace.class);
  private static final long NOTABLE_WAIT_SECONDS = 10;

  /**
   * By query id, since Spark makes its sink anew for each micro-batch and a budget must outlast
   * that.
   */
  private static final Map<String, MicroBatchPace> OF_QUERY = new HashMap<>();

  private final BlockBudget budget;
  private boolean warned;

  MicroBatchPace(BlockBudget budget) {
    this.budget = budget;
  }

  public static synchronized MicroBatchPace of(String queryId) {
    // A full budget is as good as a new one, so those of ended queries do not pile up.
    OF_QUERY
        .entrySet()
        .removeIf(each -> !each.getKey().equals(queryId) && each.getValue().isIdle());
    return OF_QUERY.computeIfAbsent(
        queryId, unused -> new MicroBatchPace(BlockBudget.ofCommitter(Duration.ZERO)));
  }

  public synchronized void spend(int blocks) {
    for (int i = 0; i < blocks; i++) {
      budget.spend();
    }
  }

  /**
   * Call it before a micro-batch's tasks start. The input that gathers meanwhile makes fewer,
   * larger blocks.
   *
   * @return how long it waited
   */
  public Duration awaitTurn(TableId table) {
    long nanos = nanosOwed();
    long seconds = TimeUnit.NANOSECONDS.toSeconds(nanos);
    if (seconds >= NOTABLE_WAIT_SECONDS && !warned) {
      warned = true;
      LOG.warn(
          String.format(
              Locale.ROOT,
              "The stream into %s waits %d s for its next micro-batch, to stay within the service's limit on blocks. Its budget is one block each %.2f s."
                  + " A micro-batch takes one for each partition, and one more for each task with over 1 MB for it. Write fewer partitions at once, or from fewer tasks.",
              table,
              seconds,
              budget.secondsPerBlock()));
    }
    budget.sleep(nanos);
    return Duration.ofNanos(nanos);
  }

  private synchronized long nanosOwed() {
    return budget.available() > 0 ? 0 : budget.nanosUntilAnother();
  }

  private synchronized boolean isIdle() {
    return budget.isFull();
  }
}
