package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.table.connector.source.DynamicFilteringEvent;

/**
 * Plans a scan once, when the first reader asks. By then Flink has decided the parallelism, and a
 * join has sent its values if it sends any.
 */
final class BoundedEnumerator extends AbstractEnumerator {
  private Predicate<PartitionSpec> joining = partition -> true;
  private boolean planning;
  private boolean planned;

  BoundedEnumerator(
      SplitEnumeratorContext<MaxComputeSplit> context, ScanSpec scan, EnumeratorState state) {
    super(context, scan, state.pending());
    if (!state.taken().isEmpty()) {
      throw new MaxComputeException(
              "Cannot restore the read of "
                  + scan.relation()
                  + ": the savepoint is of a stream, whose rows would be read again. Keep 'scan.discovery-interval'.")
          .permanent();
    }
    planned = state.planned();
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
  void onDemand() {
    if (planning) {
      return;
    }
    planning = true;
    Predicate<PartitionSpec> filter = joining;
    int parallelism = context.currentParallelism();
    inBackground(
        () -> scan.plan(service, filter, parallelism),
        splits -> {
          pending.addAll(splits);
          planned = true;
        });
  }

  @Override
  boolean isComplete() {
    return planned;
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(planned, List.copyOf(pending), List.of());
  }
}
