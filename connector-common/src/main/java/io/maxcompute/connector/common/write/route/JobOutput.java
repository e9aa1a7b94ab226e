package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.commit.BlockReceipt;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The results of all tasks, by session.
 *
 * @param rerun some task ran again after an earlier commit had begun, so these are not the rows
 *     sent
 */
public record JobOutput(
    List<PendingSession> sessions,
    List<PendingUpsert> upserts,
    Set<PartitionSpec> partitions,
    boolean rerun) {
  /** Refuses anything but exactly one result for each task. */
  public static JobOutput of(WriteSpec spec, WriteHandle handle, Collection<TaskResult> results) {
    BitSet tasks = new BitSet();
    results.forEach(result -> tasks.set(result.task()));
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
    Map<UploadSession, List<BlockReceipt>> blocks = new LinkedHashMap<>();
    handle.sessions().forEach(session -> blocks.put(session, new ArrayList<>()));
    Map<UploadSession, Long> bytes = new HashMap<>();
    Set<PartitionSpec> partitions = new LinkedHashSet<>();
    for (TaskResult result : results) {
      partitions.addAll(result.partitions());
      for (PendingSession upload : result.uploads()) {
        blocks
            .computeIfAbsent(upload.session(), unused -> new ArrayList<>())
            .addAll(upload.blocks());
        bytes.merge(upload.session(), upload.bytes(), Long::sum);
      }
    }
    if (handle.route() == WriteHandle.Route.SHARED) {
      partitions.add(handle.sessions().get(0).target().partition());
    } else if (spec.dynamicColumns().isEmpty()) {
      partitions.add(spec.fixed());
    }
    return new JobOutput(
        blocks.entrySet().stream()
            .map(
                entry ->
                    new PendingSession(
                        entry.getKey(), entry.getValue(), bytes.getOrDefault(entry.getKey(), 0L)))
            .toList(),
        results.stream().flatMap(result -> result.upserts().stream()).toList(),
        partitions,
        results.stream().anyMatch(TaskResult::tooLate));
  }

  public long rows() {
    return sessions.stream().mapToLong(PendingSession::rows).sum();
  }
}
