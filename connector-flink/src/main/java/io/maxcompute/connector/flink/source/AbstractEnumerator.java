package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.Restarts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SupportsHandleExecutionAttemptSourceEvent;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Hands out one split for each request. Subclasses find the splits, off the coordinator's thread.
 */
abstract class AbstractEnumerator
    implements SplitEnumerator<MaxComputeSplit, EnumeratorState>,
        SupportsHandleExecutionAttemptSourceEvent {
  final SplitEnumeratorContext<MaxComputeSplit> context;
  final ScanSpec scan;
  final MaxCompute service;
  final Deque<MaxComputeSplit> pending;

  private final Set<Integer> waiting = new LinkedHashSet<>();
  private final Set<Integer> withoutRoutes = new HashSet<>();
  private volatile boolean closed;

  AbstractEnumerator(
      SplitEnumeratorContext<MaxComputeSplit> context,
      ScanSpec scan,
      List<MaxComputeSplit> restored) {
    this.context = context;
    this.scan = scan;
    service = MaxCompute.connect(scan.settings(), () -> closed);
    pending = new ArrayDeque<>(restored);
    context.metricGroup().setUnassignedSplitsGauge(() -> (long) pending.size());
  }

  /** Whether no split can appear any more. */
  abstract boolean isComplete();

  /** Called after each round of assignments, to find more splits in time. */
  abstract void refill(boolean readersWait);

  /** Whether every split has been read to its end. */
  final boolean isAllRead() {
    return pending.isEmpty() && waiting.size() == context.currentParallelism();
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {
    waiting.add(subtask);
    assign();
  }

  @Override
  public void addSplitsBack(List<MaxComputeSplit> splits, int subtask) {
    waiting.remove(subtask);
    for (int i = splits.size() - 1; i >= 0; i--) {
      pending.addFirst(splits.get(i));
    }
    assign();
  }

  @Override
  public void addReader(int subtask) {
    withoutRoutes.add(subtask);
  }

  @Override
  public void handleSourceEvent(int subtask, int attempt, SourceEvent event) {
    handleSourceEvent(subtask, event);
  }

  @Override
  public void close() {
    closed = true;
  }

  /** Does blocking work on Flink's worker thread. A failure fails the job. */
  final <T> void inBackground(Callable<T> work, Consumer<T> then) {
    context.callAsync(
        work,
        (result, failure) -> {
          if (closed) {
            return;
          }
          if (failure != null) {
            throw Restarts.endIfPermanent(new FlinkRuntimeException(failure.getMessage(), failure));
          }
          then.accept(result);
          assign();
        });
  }

  private void assign() {
    waiting.retainAll(context.registeredReaders().keySet());
    for (Iterator<Integer> readers = waiting.iterator();
        readers.hasNext() && (!pending.isEmpty() || isComplete());
        readers.remove()) {
      int reader = readers.next();
      if (pending.isEmpty()) {
        context.signalNoMoreSplits(reader);
      } else {
        sendRoutes(reader);
        context.assignSplit(pending.remove(), reader);
      }
    }
    refill(!waiting.isEmpty());
  }

  private void sendRoutes(int reader) {
    if (withoutRoutes.remove(reader)) {
      RoutesEvent event = new RoutesEvent(scan.settings().routes());
      for (int attempt :
          context.registeredReadersOfAttempts().getOrDefault(reader, Map.of()).keySet()) {
        context.sendEventToSourceReader(reader, attempt, event);
      }
    }
  }
}
