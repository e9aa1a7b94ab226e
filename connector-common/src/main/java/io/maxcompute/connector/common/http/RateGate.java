package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.MaxComputeException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queue for one kind of call on one table, shared by the whole JVM.
 *
 * <p>Other jobs use the same limit, so only a refusal can tell when to slow down. Until one comes,
 * calls pass freely. After it they pass one at a time, oldest first, with pauses that grow while
 * the service refuses and shrink once it stops.
 */
final class RateGate {
  private static final Logger LOG = LoggerFactory.getLogger(RateGate.class);
  private static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(40);
  private static final long LONGEST_PAUSE = TimeUnit.SECONDS.toNanos(15);
  private static final long NEGLIGIBLE_PAUSE = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long CANCEL_CHECK = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long SHORTEST_LOG_GAP = TimeUnit.SECONDS.toNanos(30);
  private static final long UNUSED_LIFE = TimeUnit.MINUTES.toNanos(10);

  /**
   * A pause is at most the wait so far divided by this, which limits how late the end of a wait is
   * noticed.
   */
  private static final int PAUSES_IN_A_WAIT = 12;

  private record Key(URI endpoint, RateLimit limit, String subject) {}

  private static final Map<Key, RateGate> GATES = new HashMap<>();

  private final RateLimit limit;
  private final Queue<Call> queue =
      new PriorityQueue<>((left, right) -> Long.signum(left.createdAt - right.createdAt));

  /** When the latest successful calls were sent, as many as one window allows. */
  private final Deque<Long> successes = new ArrayDeque<>();

  private volatile long lastUse = System.nanoTime();
  private long lastProgress = lastUse;
  private long lastRefusal = lastUse;
  private long nextTurn = lastUse;

  private long pause;
  private boolean refusedSinceLastTurn;
  private boolean stalled;
  private long stalledSince;
  private long nextLog = lastUse;
  private int successesSinceLog;

  private RateGate(RateLimit limit) {
    this.limit = limit;
  }

  static RateGate of(URI endpoint, RateLimit limit, String subject) {
    synchronized (GATES) {
      long now = System.nanoTime();
      Key key = new Key(endpoint, limit, subject);
      if (!GATES.containsKey(key)) {
        GATES.values().removeIf(gate -> now - gate.lastUse > UNUSED_LIFE);
      }
      RateGate gate = GATES.computeIfAbsent(key, unused -> new RateGate(limit));
      gate.lastUse = now;
      return gate;
    }
  }

  /**
   * Waits for the call's turn. If no call has succeeded for {@code timeout}, this one is sent
   * anyway, so that it can fail with the service's own error.
   *
   * @return the nanoseconds waited
   */
  synchronized long awaitTurn(Call call, Duration timeout, Runnable checkCancelled) {
    long start = System.nanoTime();
    if (queue.isEmpty() && pause == 0) {
      return 0;
    }
    queue.add(call);
    try {
      while (true) {
        long now = System.nanoTime();
        lastUse = now;
        long untilTurn = queue.peek() == call ? nextTurn - now : CANCEL_CHECK;
        long untilTimeout = progressSince(call.createdAt) + timeout.toNanos() - now;
        if (untilTurn <= 0) {
          takeTurn(now);
        }
        if (untilTurn <= 0 || untilTimeout <= 0) {
          return now - start;
        }
        checkCancelled.run();
        TimeUnit.NANOSECONDS.timedWait(
            this, Math.min(CANCEL_CHECK, Math.min(untilTurn, untilTimeout)));
      }
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted(call.action);
    } finally {
      queue.remove(call);
      notifyAll();
    }
  }

  /** The later of {@code start} and the last success of any call. */
  synchronized long progressSince(long start) {
    return start - lastProgress > 0 ? start : lastProgress;
  }

  synchronized void succeeded(long sentAt) {
    lastProgress = System.nanoTime();
    successesSinceLog++;
    successes.addLast(sentAt);
    if (successes.size() > limit.count()) {
      successes.removeFirst();
    }
    // A call that was sent before the refusal does not show that there is room now.
    if (pause > 0 && sentAt - lastRefusal > 0) {
      stalled = false;
      pause = shorter(Math.min(pause, SHORTEST_PAUSE));
      nextTurn = lastProgress;
      notifyAll();
    }
  }

  synchronized void refused(ServiceException refusal) {
    long now = System.nanoTime();
    // A gate that nobody has tried for a while starts a new wait.
    if (!stalled || now - nextTurn > LONGEST_PAUSE) {
      stalled = true;
      stalledSince = now;
    }
    long waited = now - stalledSince;
    long early = Math.min(waited, 5 * SHORTEST_PAUSE);
    long ceiling =
        Math.min(
            LONGEST_PAUSE, Math.max(SHORTEST_PAUSE, Math.max(early, waited / PAUSES_IN_A_WAIT)));
    // Jitter keeps the JVMs of one job from trying at the same moment.
    pause = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
    lastRefusal = now;
    nextTurn = now + pause;
    refusedSinceLastTurn = true;

    logOnce(refusal, now);
  }

  private void takeTurn(long now) {
    // A refusal comes at once, but an upload may take minutes. So a call that was not refused
    // counts as accepted.
    if (!refusedSinceLastTurn) {
      pause = shorter(pause);
    }
    refusedSinceLastTurn = false;
    nextTurn = now + pause;
  }

  /** Logs a wait when it begins, and again only if it outlasts what was announced. */
  private void logOnce(ServiceException refusal, long now) {
    boolean newWait = limit.count() > 0 && successesSinceLog >= limit.count() / 2;
    if (!newWait && now - nextLog < 0) {
      return;
    }
    long window = limit.window().toNanos();
    long expected = window;
    String length = "up to " + limit.window().toSeconds() + " s";
    if (limit.count() == 0 || refusal.hasCode("SlotExceeded")) {
      expected = 0;
      length = "until the quota has room";
    } else if (successes.size() == limit.count() && now - successes.getFirst() < window) {
      // This JVM has used the whole allowance, so there is room when its oldest call leaves the
      // window.
      expected = successes.getFirst() + window - now;
      length = "about " + (TimeUnit.NANOSECONDS.toSeconds(expected) + 1) + " s";
    }
    LOG.warn("Throttled, so waiting {}. {}", length, refusal.getMessage());
    nextLog = now + expected + SHORTEST_LOG_GAP;
    successesSinceLog = 0;
  }

  private static long shorter(long nanos) {
    return nanos < NEGLIGIBLE_PAUSE ? 0 : nanos / 4;
  }
}
