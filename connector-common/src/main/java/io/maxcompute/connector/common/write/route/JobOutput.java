package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The results of all tasks, by session.
 *
 * @param inline by task, the rows that are in no block yet
 * @param rerun some task ran again after an earlier commit had begun, so these results do not
 *     describe what was committed
 */
public record JobOutput(
    List<PendingSession> sessions,
    List<PendingUpsert> upserts,
    Set<PartitionSpec> partitions,
    SortedMap<Integer, InlineRows> inline,
    boolean rerun) {
  /** Refuses anything but exactly one result for each task. */
  public static JobOutput of(WriteSpec spec, WriteHandle handle, Collection<TaskResult> results) {
    BitSet tasks = new BitSet();
    List<PendingSession> uploads = new ArrayList<>();
    handle.sessions().forEach(session -> uploads.add(new PendingSession(session, List.of(), 0)));
    List<PendingUpsert> upserts = new ArrayList<>();
    Set<PartitionSpec> partitions = new LinkedHashSet<>();
    SortedMap<Integer, InlineRows> inline = new TreeMap<>();
    boolean rerun = false;
    // One pass, since an engine may decode each result as it is asked for.
    for (TaskResult result : results) {
      tasks.set(result.task());
      uploads.addAll(result.uploads());
      upserts.addAll(result.upserts());
      partitions.addAll(result.partitions());
      result.inline().forEach(rows -> inline.put(result.task(), rows));
      rerun |= result.tooLate();
    }
    if (results.size() != handle.tasks() || tasks.nextClearBit(0) != handle.tasks()) {
      throw new MaxComputeException(
          "Cannot commit the write to "
              + spec.table().id()
              + ": it has "
              + handle.tasks()
              + " tasks, but "
              + results.size()
              + " results came from "
              + tasks.cardinality()
              + " of them.");
    }
    if (handle.route() == WriteHandle.Route.SHARED) {
      partitions.add(handle.sessions().get(0).target().partition());
    } else if (spec.dynamicColumns().isEmpty()) {
      partitions.add(spec.fixed());
    }
    return new JobOutput(PendingSession.merge(uploads), upserts, partitions, inline, rerun);
  }

  /** The output once its inline rows are in these blocks. */
  public JobOutput withPacked(List<PendingSession> packed) {
    return new JobOutput(
        PendingSession.merge(Stream.concat(sessions.stream(), packed.stream()).toList()),
        upserts,
        partitions,
        new TreeMap<>(),
        rerun);
  }

  public long rows() {
    return sessions.stream().mapToLong(PendingSession::rows).sum();
  }
}
