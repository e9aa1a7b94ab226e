package io.maxcompute.connector.common.http;

import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The waits between tries of one operation. */
public final class Backoff {
  private static final Logger LOG = LoggerFactory.getLogger(Backoff.class);
  private static final long FIRST_MILLIS = 40;
  private static final long LONGEST_MILLIS = 15_000;

  private final Cancellation cancellation;
  private final TransferStats stats;
  private final Duration timeout;
  private final Map<Failure, Integer> tries = new EnumMap<>(Failure.class);
  private int waits;
  private long firstWaitAt;

  /** The gate in which the last try waited, if any. */
  private @Nullable RateGate lastGate;

  Backoff(Cancellation cancellation, TransferStats stats, Duration timeout) {
    this.cancellation = cancellation;
    this.stats = stats;
    this.timeout = timeout;
  }

  /** Waits before the next try, or throws the failure if it must not be tried again. */
  public void pause(ServiceException failure) {
    Failure kind = failure.kind();
    if (kind == Failure.PERMANENT) {
      throw failure;
    }
    if (tries.merge(kind, 1, Integer::sum) >= kind.mostTries) {
      throw new ServiceException(failure, "Gave up after " + kind.mostTries + " tries.");
    }
    RateGate gate = failure.gate;
    RateGate queue = gate == null ? lastGate : gate;
    lastGate = gate;
    if (queue != null) {
      // The time in the queue counts, and any success of the same kind of call is progress.
      firstWaitAt = queue.progressSince(waits == 0 ? failure.callCreatedAt : firstWaitAt);
    }
    waits += gate == null ? 0 : 1;
    if (isOver()) {
      throw new ServiceException(
          failure,
          "Gave up after %s tries in %s ms ('retry.timeout')."
              .formatted(gate == null ? waits + 1 : waits, timeout.toMillis()));
    }

    if (failure.retryAfter().compareTo(timeout) > 0) {
      throw new ServiceException(
          failure,
          "Gave up, since the service asks for a wait of %s ms, longer than 'retry.timeout'."
              .formatted(failure.retryAfter().toMillis()));
    }
    stats.addRetry();
    if (gate != null) {
      // The next try waits in the gate.
      stats.addThrottled(failure.retryAfter().toMillis());
      cancellation.sleep(failure.retryAfter().toMillis(), "retry a request");
      return;
    }
    long millis = Math.max(nextMillis(LONGEST_MILLIS), failure.retryAfter().toMillis());
    if (kind == Failure.THROTTLED) {
      stats.addThrottled(millis);
      LOG.warn("Throttled, so waiting {} ms. {}", millis, failure.getMessage());
    } else {
      LOG.warn("Trying again in {} ms. {}", millis, failure.getMessage());
    }
    cancellation.sleep(millis, "retry a request");
  }

  /** Waits before asking again about work that is under way in the service. */
  public void poll(String action) {
    cancellation.sleep(nextMillis(2_000), action);
  }

  /** Whether the timeout has passed since the first wait. */
  public boolean isOver() {
    return (waits == 0 ? 0 : System.nanoTime() - firstWaitAt) >= timeout.toNanos();
  }

  /** Resets the waits and the timeout, because the operation has made progress. */
  public void progress() {
    if (waits > 0) {
      waits = 0;
      tries.clear();
      lastGate = null;
    }
  }

  private long nextMillis(long longest) {
    if (waits == 0) {
      firstWaitAt = System.nanoTime();
    }
    long ceiling = Math.min(longest, FIRST_MILLIS << Math.min(waits++, 16));
    // Jitter keeps the tasks of one job from retrying at the same moment.
    long millis = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
    long left = timeout.minusNanos(System.nanoTime() - firstWaitAt).toMillis();
    return left > 0 ? Math.min(millis, left + 1) : millis;
  }
}
