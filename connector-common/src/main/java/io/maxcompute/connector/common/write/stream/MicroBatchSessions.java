package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.block.PackedBlock;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The sessions of one micro-batch: one for each partition, so that its rows show together. It lives
 * where the job is planned, and hands out the block ids. Thread-safe.
 */
public final class MicroBatchSessions {
  private static final class Shared {
    final Future<UploadStatus> opened;
    int granted;

    Shared(Future<UploadStatus> opened) {
      this.opened = opened;
    }
  }

  private final MaxCompute service;
  private final WriteSpec spec;
  private final Map<PartitionSpec, Shared> sessions = new HashMap<>();
  private int granted;

  public MicroBatchSessions(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
  }

  /** Never waits. It is empty while the partition's session opens, so ask again. */
  public synchronized Optional<BlockGrant> tryGrant(PartitionSpec partition) {
    Shared shared = sessionOf(partition, () -> TargetPartitions.prepare(service, spec, partition));
    return shared.opened.isDone() ? Optional.of(grant(partition, shared)) : Optional.empty();
  }

  /**
   * Packs and sends the small outputs. Returns all sessions, with the blocks that each must hold.
   */
  public List<PendingSession> finish(List<StreamWriter.Output> outputs) {
    Map<HeldRows.Key, List<HeldRows>> held =
        outputs.stream()
            .flatMap(output -> output.held().stream())
            .collect(Collectors.groupingBy(HeldRows::key, LinkedHashMap::new, Collectors.toList()));
    // One statement creates all missing partitions.
    Map<PartitionSpec, PartitionSpec> stored =
        TargetPartitions.prepare(
            service,
            spec,
            held.keySet().stream().map(key -> key.target().partition()).distinct().toList());
    BlockSender sender = new BlockSender(service);
    List<PendingSession> sent =
        new ArrayList<>(
            Threads.callEach(
                List.copyOf(held.values()),
                rows -> {
                  PartitionSpec partition = rows.get(0).target().partition();
                  return awaitGrant(partition, Objects.requireNonNull(stored.get(partition)))
                      .send(
                          sender,
                          new PackedBlock(
                              spec.table().columns(),
                              rows.stream().flatMap(each -> each.parts().stream()).toList()));
                }));
    outputs.forEach(output -> sent.addAll(output.sessions()));
    return PendingSession.merge(sent);
  }

  /** How many block ids were handed out, to attempts that failed too. */
  public synchronized int blocksGranted() {
    return granted;
  }

  /**
   * Empties the blocks that no winning attempt reported, since the service would commit them too.
   * Call it just before the commit.
   */
  public static void blankAbandoned(
      MaxCompute service, List<Column> columns, List<PendingSession> sessions) {
    BlockSender sender = new BlockSender(service);
    Threads.callEach(
        sessions,
        pending ->
            new UploadCommit(service, pending)
                .unreportedBlocks().stream()
                    .map(
                        id ->
                            sender.send(
                                pending.session(), id, BlockSender.emptyBlock(columns), false, 0))
                    .toList());
  }

  private BlockGrant awaitGrant(PartitionSpec partition, PartitionSpec stored) {
    Shared shared = sessionOf(partition, () -> new TablePartition(spec.table().id(), stored));
    Threads.await(shared.opened, "open a session");
    return grant(partition, shared);
  }

  /** Starts to open the partition's session on another thread, unless it has one. */
  private synchronized Shared sessionOf(PartitionSpec partition, Supplier<TablePartition> target) {
    return sessions.computeIfAbsent(
        partition,
        unused ->
            new Shared(Threads.start("call", () -> service.uploads().open(target.get(), false))));
  }

  private synchronized BlockGrant grant(PartitionSpec partition, Shared shared) {
    // It is put back only if it has opened and has room. Otherwise the next call opens another.
    sessions.remove(partition);
    UploadStatus status = Threads.await(shared.opened, "open a session");
    BlockGrant grant =
        new BlockGrant(
            status.session(),
            shared.granted++,
            BlockSender.hasAddedColumns(status, spec.table().columns()));
    if (shared.granted < service.settings().get(Options.MAX_BLOCKS)) {
      sessions.put(partition, shared);
    }
    granted++;
    return grant;
  }
}
