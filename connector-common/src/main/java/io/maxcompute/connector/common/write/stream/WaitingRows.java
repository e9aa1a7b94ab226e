package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The remainders of all writers, by partition, until the budget has a block for them. */
final class WaitingRows {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final BlockSender sender;

  /** The partition that has waited longest comes first. */
  private final Map<HeldRows.Key, HeldRows> partitions = new LinkedHashMap<>();

  WaitingRows(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
    sender = new BlockSender(service);
  }

  void add(HeldRows rows) {
    partitions.merge(rows.key(), rows, HeldRows::and);
  }

  List<HeldRows> oldestFirst() {
    return List.copyOf(partitions.values());
  }

  long bytes() {
    return partitions.values().stream().mapToLong(HeldRows::bytes).sum();
  }

  /** Uploads each into a new session. After a failure they all still wait. */
  List<PendingSession> send(List<HeldRows> chosen) {
    Map<TablePartition, TablePartition> stored = new HashMap<>();
    // A restored job may write to another table, or another partition, than its savepoint did.
    chosen.stream()
        .map(HeldRows::target)
        .distinct()
        .collect(
            Collectors.groupingBy(
                TablePartition::table,
                Collectors.mapping(TablePartition::partition, Collectors.toList())))
        .forEach(
            (table, wanted) ->
                TargetPartitions.prepare(service, specOf(table, wanted), wanted)
                    .forEach(
                        (partition, name) ->
                            stored.put(
                                new TablePartition(table, partition),
                                new TablePartition(table, name))));
    List<PendingSession> sessions =
        Threads.callEach(
            chosen,
            rows ->
                sender.sendAlone(
                    Objects.requireNonNull(stored.get(rows.target())),
                    false,
                    rows.columns(),
                    rows.block()));
    chosen.forEach(rows -> partitions.remove(rows.key()));
    return sessions;
  }

  private WriteSpec specOf(TableId table, List<PartitionSpec> wanted) {
    return table.equals(spec.table().id())
            && wanted.stream().allMatch(each -> spec.table().matches(each, spec.fixed()))
        ? spec
        : WriteSpec.appending(service.tables().describe(table));
  }
}
