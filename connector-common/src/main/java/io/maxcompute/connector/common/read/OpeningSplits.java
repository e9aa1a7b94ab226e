package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * Iterates over one task's splits, and opens the sessions of those that have none. It opens more of
 * them ahead as the task goes on, so that a query that stops early wastes few sessions.
 */
public final class OpeningSplits implements Iterator<ReadSplit>, AutoCloseable {
  private static final int MOST_AHEAD = 8;
  private static final int SPLITS_FOR_ONE_AHEAD = 4;

  private final MaxCompute service;
  private final Projection projection;
  private final Iterator<ReadSplit> planned;
  private final Deque<Future<List<ReadSplit>>> ahead = new ArrayDeque<>();
  private final Deque<ReadSplit> ready = new ArrayDeque<>();
  private int taken;

  public OpeningSplits(MaxCompute service, Projection projection, List<ReadSplit> planned) {
    this.service = service;
    this.projection = projection;
    this.planned = planned.iterator();
  }

  @Override
  public boolean hasNext() {
    while (ready.isEmpty() && (planned.hasNext() || !ahead.isEmpty())) {
      ready.addAll(
          ahead.isEmpty()
              ? ScanPlanner.open(service, projection, planned.next())
              : Threads.await(ahead.remove(), "open a download"));
      taken++;
      while (planned.hasNext()
          && ahead.size() < Math.min(MOST_AHEAD, taken / SPLITS_FOR_ONE_AHEAD)) {
        ReadSplit split = planned.next();
        ahead.add(
            split.isOpen()
                ? CompletableFuture.completedFuture(List.of(split))
                : Threads.start("call", () -> ScanPlanner.open(service, projection, split)));
      }
    }
    return !ready.isEmpty();
  }

  @Override
  public ReadSplit next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return ready.remove();
  }

  @Override
  public void close() {
    ahead.forEach(opening -> opening.cancel(true));
  }
}
