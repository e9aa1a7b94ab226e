package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.PartitionWatcher;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.split.ReadSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;

/** Plans each new partition once it is ready. */
final class ContinuousEnumerator extends AbstractEnumerator {
  /** Sessions expire, so a backlog is opened a little at a time, as the readers get through it. */
  private static final int PARTITIONS_AT_ONCE = 32;

  private record Planned(PartitionWatcher.Taken taken, List<ReadSplit> splits) {}

  private record Round(List<Planned> partitions, boolean backlog) {}

  private final Relation relation;
  private final PartitionWatcher watcher;
  private final List<PartitionWatcher.Taken> taken;
  private boolean looking;
  private boolean backlog;

  ContinuousEnumerator(
      SplitEnumeratorContext<MaxComputeSplit> context, ScanSpec scan, EnumeratorState state) {
    super(context, scan, state.pending());
    relation = Objects.requireNonNull(scan.relation());
    if (state.planned()) {
      throw new MaxComputeException(
              "Cannot restore the stream of "
                  + relation
                  + ": the savepoint is of a bounded read, whose rows would be read again. Start without it, and set 'scan.start-partition'.")
          .permanent();
    }
    watcher = new PartitionWatcher(service, relation);
    taken = new ArrayList<>(state.taken());
  }

  @Override
  public void start() {
    // Only a timer: a round must see what the one before it took.
    context.callAsync(
        () -> true,
        (tick, never) -> discover(),
        0,
        Math.max(1, scan.settings().get(Options.DISCOVERY_INTERVAL).toMillis()));
  }

  @Override
  void refill(boolean readersWait) {
    if (readersWait && backlog) {
      discover();
    }
  }

  @Override
  boolean isComplete() {
    return false;
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(false, List.copyOf(pending), List.copyOf(taken));
  }

  private void discover() {
    if (looking) {
      return;
    }
    looking = true;
    List<PartitionWatcher.Taken> known = List.copyOf(taken);
    int room = pending.isEmpty() ? PARTITIONS_AT_ONCE : 0;
    int parallelism = context.currentParallelism();
    inBackground(
        () -> look(known, room, parallelism),
        round -> {
          looking = false;
          backlog = round.backlog();
          for (Planned partition : round.partitions()) {
            taken.add(partition.taken());
            partition.splits().forEach(split -> pending.add(new MaxComputeSplit(split, List.of())));
          }
        });
  }

  private Round look(List<PartitionWatcher.Taken> known, int room, int parallelism) {
    List<PartitionWatcher.Ready> ready =
        watcher.poll(known, scan.pruning().pruner()::mayMatch, room);
    ScanPlanner planner = new ScanPlanner(service, relation, scan.projection(relation));
    List<Planned> planned =
        Threads.callEach(
            ready,
            each -> {
              List<ReadSplit> splits =
                  planner.plan(List.of(each.partition()), ScanPlanner.NO_LIMIT, parallelism);
              return new Planned(each.taken(splits), splits);
            });
    return new Round(planned, ready.size() == room);
  }
}
