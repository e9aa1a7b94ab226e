package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.service.Uploads;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Hands out blocks evenly, so that the service never has to refuse one. A stream that spent the
 * limit of five minutes at once would then stand still for the rest of them. One thread uses it.
 *
 * <p>The committer has the whole budget, and is charged for the writers' blocks as they arrive. The
 * writers may use only a part, so that small partitions always get their turn.
 */
public final class BlockBudget {
  private static final double WINDOW_SECONDS = 300;

  /** The rest is for retries, and for the blocks that the committer has not heard of yet. */
  private static final double BLOCKS_PER_WINDOW = 0.9 * Uploads.BLOCKS_PER_FIVE_MINUTES;

  private static final double FEWEST_SAVED = 40;
  private static final double WRITERS_SHARE = 0.75;

  /** Tests move the time instead of waiting. */
  interface Clock {
    Clock SYSTEM =
        new Clock() {
          @Override
          public long nanos() {
            return System.nanoTime();
          }

          @Override
          public void sleep(long nanos) throws InterruptedException {
            TimeUnit.NANOSECONDS.sleep(nanos);
          }
        };

    long nanos();

    void sleep(long nanos) throws InterruptedException;
  }

  private final Clock clock;
  private final double burst;
  private final double share;
  private double mostSaved;
  private double perSecond;
  private double saved;
  private long countedAt;

  private BlockBudget(Duration interval, double share, Clock clock) {
    // Up to one interval's blocks can be saved. Those plus what is earned in one window must not
    // exceed the limit.
    double seconds = Math.min(WINDOW_SECONDS, interval.toMillis() / 1e3);
    burst = Math.max(FEWEST_SAVED, BLOCKS_PER_WINDOW * seconds / (WINDOW_SECONDS + seconds));
    this.clock = clock;
    this.share = share;
    saved = burst;
    divideAmong(1);
    countedAt = clock.nanos();
  }

  /** {@code interval} is the time between checkpoints. */
  public static BlockBudget ofCommitter(Duration interval) {
    return ofCommitter(interval, Clock.SYSTEM);
  }

  static BlockBudget ofCommitter(Duration interval, Clock clock) {
    return new BlockBudget(interval, 1, clock);
  }

  public static BlockBudget ofWriter(Duration interval, int writers) {
    return ofWriter(interval, writers, Clock.SYSTEM);
  }

  static BlockBudget ofWriter(Duration interval, int writers, Clock clock) {
    return new BlockBudget(interval, WRITERS_SHARE / writers, clock);
  }

  /** Keeps only an equal part, since so many streams write to the table. */
  public void divideAmong(int streams) {
    mostSaved = Math.max(1, Math.floor(share * burst / streams));
    perSecond = share * (BLOCKS_PER_WINDOW - burst) / WINDOW_SECONDS / streams;
    saved = Math.min(saved, mostSaved);
  }

  /** The blocks that may be sent now. */
  int available() {
    long now = clock.nanos();
    saved = Math.min(mostSaved, saved + (now - countedAt) / 1e9 * perSecond);
    countedAt = now;
    return (int) Math.max(0, saved);
  }

  boolean isFull() {
    return available() >= mostSaved;
  }

  /** Takes one block. If none is available, the balance becomes negative. */
  void spend() {
    available();
    saved--;
  }

  /** Waits until one more block is available than now, and returns the milliseconds that took. */
  long awaitAnother() {
    long nanos = nanosUntilAnother();
    sleep(nanos);
    return TimeUnit.NANOSECONDS.toMillis(nanos);
  }

  long nanosUntilAnother() {
    return (long) ((available() + 1 - saved) / perSecond * 1e9) + 1_000;
  }

  void sleep(long nanos) {
    try {
      clock.sleep(nanos);
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted("wait for the next block of the stream");
    }
  }

  double secondsPerBlock() {
    return 1 / perSecond;
  }
}
