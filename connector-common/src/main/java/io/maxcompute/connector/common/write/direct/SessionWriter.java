package io.maxcompute.connector.common.write.direct;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.block.PartitionBlocks;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Uploads a task's rows into sessions of its own, one for each partition. No other attempt can
 * touch them, and nothing shows until they are committed.
 */
public final class SessionWriter implements TaskWriter {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final int task;
  private final PartitionBlocks blocks;
  private final BlockSender sender;

  /** Sends nothing until it has a row. */
  public SessionWriter(MaxCompute service, WriteSpec spec, int task, Path spoolDirectory) {
    spec.checkUploadable("Write it from a batch job.");
    this.service = service;
    this.spec = spec;
    this.task = task;
    blocks = PartitionBlocks.inOneSpool(service, spec, spoolDirectory);
    sender = new BlockSender(service);
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    return blocks.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    blocks.endRow();
  }

  /** Creates the partitions that are missing. */
  @Override
  public TaskResult finish() {
    Map<PartitionSpec, SpooledBlock> filled = blocks.finish();
    Map<PartitionSpec, PartitionSpec> stored =
        TargetPartitions.prepare(service, spec, filled.keySet());
    List<PendingSession> uploads =
        Threads.callEach(
            List.copyOf(filled.entrySet()),
            each -> upload(Objects.requireNonNull(stored.get(each.getKey())), each.getValue()));
    return TaskResult.ofUploads(task, uploads, List.copyOf(stored.values()));
  }

  @Override
  public void close() {
    blocks.close();
  }

  private PendingSession upload(PartitionSpec partition, SpooledBlock block) {
    return sender.sendAlone(
        new TablePartition(spec.table().id(), partition),
        spec.overwrites(),
        spec.table().columns(),
        block);
  }
}
