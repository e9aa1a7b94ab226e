package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.TakenPartitions;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.table.connector.source.DynamicFilteringEvent;

/**
 * Plans a scan once, when the first reader asks. By then Flink has decided the parallelism, and a
 * join has sent its values if it sends any. Sessions that the plan left for later are opened a
 * little ahead of the readers.
 */
final class BoundedEnumerator extends AbstractEnumerator {
  private static final int FEWEST_AHEAD = 8;

  /**
   * A partition stays here until its ranges are pending, so a checkpoint holds either it or them.
   */
  private final Deque<MaxComputeSplit> unopened = new ArrayDeque<>();

  private Predicate<PartitionSpec> joining = partition -> true;
  private boolean busy;
  private boolean planned;

  BoundedEnumerator(
      SplitEnumeratorContext<MaxComputeSplit> context, ScanSpec scan, EnumeratorState state) {
    super(context, scan, List.of());
    if (!state.taken().equals(TakenPartitions.NONE)) {
      throw new MaxComputeException(
              "Cannot restore the read of "
                  + scan.relation()
                  + ": the savepoint is of a stream, whose rows would be read again. Keep 'scan.discovery-interval'.")
          .permanent();
    }
    planned = state.planned();
    add(state.pending());
  }

  @Override
  public void start() {}

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    if (event instanceof DynamicFilteringEvent filtering) {
      joining = scan.joining(filtering.getData());
    }
  }

  @Override
  void refill(boolean readersWait) {
    int ahead = Math.max(FEWEST_AHEAD, context.currentParallelism());
    if (busy) {
      return;
    }
    if (!planned && readersWait) {
      plan();
    } else if (!unopened.isEmpty() && pending.size() < ahead) {
      open(unopened.stream().limit(ahead).toList());
    }
  }

  @Override
  boolean isComplete() {
    return planned && unopened.isEmpty();
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(
        planned, Stream.concat(pending.stream(), unopened.stream()).toList(), TakenPartitions.NONE);
  }

  private void plan() {
    busy = true;
    Predicate<PartitionSpec> filter = joining;
    int parallelism = context.currentParallelism();
    // Flink reads a source to its end unless it has pushed a LIMIT down, so all splits will be
    // needed.
    inBackground(
        () -> scan.plan(service, ScanKind.BATCH, filter, parallelism),
        splits -> {
          add(splits);
          planned = true;
          busy = false;
        });
  }

  private void open(List<MaxComputeSplit> next) {
    busy = true;
    inBackground(
        () -> Threads.callEach(next, partition -> scan.open(service, partition)),
        opened -> {
          for (List<MaxComputeSplit> ranges : opened) {
            unopened.remove();
            pending.addAll(ranges);
          }
          busy = false;
        });
  }

  private void add(List<MaxComputeSplit> splits) {
    splits.forEach(each -> (each.split().isOpen() ? pending : unopened).add(each));
  }
}
