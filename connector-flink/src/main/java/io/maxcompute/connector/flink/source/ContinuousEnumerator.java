package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.LatePartitions;
import io.maxcompute.connector.common.read.PartitionWatcher;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.TakenPartitions;
import io.maxcompute.connector.common.read.split.ReadSplit;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Plans each new partition once it is ready.
 *
 * <p>With watermarks it works in turns. A turn reads all partitions that are ready. The greatest
 * watermark that their rows called for is released after one more turn, which starts at once and
 * takes what became ready meanwhile.
 */
final class ContinuousEnumerator extends AbstractEnumerator {
  /** Sessions expire, so a backlog is opened a little at a time, as the readers get through it. */
  private static final int PARTITIONS_AT_ONCE = 32;

  private record Planned(TakenPartitions.Taken taken, List<ReadSplit> splits) {}

  private final Relation relation;
  private final PartitionWatcher watcher;
  private TakenPartitions taken;
  private boolean looking;
  private final boolean releasesWatermarks;
  private long proposed = Long.MIN_VALUE;
  private boolean releaseDue;

  /** The watermark of the last turn, which the end of this one releases. */
  private @Nullable Long candidate;

  private TakenPartitions behindCandidate = TakenPartitions.NONE;
  private TakenPartitions behindWatermark = TakenPartitions.NONE;
  private final LatePartitions late;

  private volatile int unread;

  /** Whether partitions may be ready that the last look had no room for. */
  private boolean backlog = true;

  ContinuousEnumerator(
      SplitEnumeratorContext<MaxComputeSplit> context,
      ScanSpec scan,
      EnumeratorState state,
      boolean releasesWatermarks) {
    super(context, scan, state.pending());
    this.releasesWatermarks = releasesWatermarks;
    relation = Objects.requireNonNull(scan.relation());
    if (state.planned()) {
      throw new MaxComputeException(
              "Cannot restore the stream of "
                  + relation
                  + ": the savepoint is of a bounded read, whose rows would be read again. Start without it, and set 'scan.start-partition'.")
          .permanent();
    }
    watcher = new PartitionWatcher(service, relation);
    taken = state.taken();
    late = new LatePartitions(relation);
    context.metricGroup().addGroup("maxcompute").gauge("unreadPartitions", () -> unread);
  }

  @Override
  public void start() {
    // This only keeps time. Each look starts on the coordinator's thread, where it sees what the
    // last one took.
    context.callAsync(
        () -> true,
        (tick, never) -> discover(),
        0,
        Math.max(1, scan.settings().get(Options.DISCOVERY_INTERVAL).toMillis()));
  }

  @Override
  void refill(boolean readersWait) {
    unread =
        watcher.backlog()
            + (int) pending.stream().map(each -> each.split().partition()).distinct().count();
    if (readersWait && backlog) {
      discover();
    } else if (releaseDue && !backlog && isAllRead()) {
      endTurn();
    }
  }

  private void endTurn() {
    if (candidate != null) {
      behindWatermark = behindCandidate;
      for (int reader : context.registeredReaders().keySet()) {
        context.sendEventToSourceReader(reader, new WatermarkEvents.Released(candidate));
      }
    }
    if (candidate != null && candidate == proposed) {
      candidate = null;
      releaseDue = false;
    } else {
      candidate = proposed;
      behindCandidate = taken;
      backlog = true;
      discover();
    }
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    if (event instanceof WatermarkEvents.Proposed read) {
      proposed = Math.max(proposed, read.watermark());
      releaseDue = true;
    }
  }

  @Override
  boolean isComplete() {
    return false;
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    return new EnumeratorState(false, List.copyOf(pending), taken);
  }

  private void discover() {
    if (looking) {
      return;
    }
    looking = true;
    TakenPartitions known = taken;
    boolean takesMore = releasesWatermarks && !backlog ? isAllRead() : pending.isEmpty();
    // Even when it may take no partition, it looks for changes to those that were read.
    int room = takesMore ? PARTITIONS_AT_ONCE : 0;
    int parallelism = context.currentParallelism();
    inBackground(
        () -> look(known, room, parallelism),
        planned -> {
          looking = false;
          backlog =
              takesMore
                  ? planned.size() == room
                  : backlog || (!releasesWatermarks && watcher.backlog() > 0);
          taken = watcher.condense(known, 0).plus(planned.stream().map(Planned::taken).toList());
          late.check(
              behindWatermark, planned.stream().map(each -> each.taken().partition()).toList());
          for (Planned partition : planned) {
            partition.splits().forEach(split -> pending.add(new MaxComputeSplit(split, List.of())));
          }
        });
  }

  private List<Planned> look(TakenPartitions known, int room, int parallelism) {
    List<PartitionWatcher.Ready> ready =
        watcher.poll(known, scan.pruning().pruner()::mayMatch, room);
    ScanPlanner planner = new ScanPlanner(service, relation, scan.projection(relation));
    return Threads.callEach(
        ready,
        each -> {
          List<ReadSplit> splits =
              planner.plan(List.of(each.partition()), ScanPlanner.NO_LIMIT, parallelism);
          return new Planned(each.taken(splits), splits);
        });
  }
}
