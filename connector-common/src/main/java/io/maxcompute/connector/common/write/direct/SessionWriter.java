package io.maxcompute.connector.common.write.direct;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.block.PartitionRouter;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Uploads rows into sessions of its own, one for each partition and flush. No other attempt can
 * touch them, and nothing shows until they are committed.
 */
public final class SessionWriter implements RowSink, AutoCloseable {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final Path spoolDirectory;
  private final BlockSender sender;
  private @Nullable PartitionRouter router;
  private long maxFieldSize;
  private @Nullable BlockBuffer<PartitionSpec> buffer;

  /** Sends nothing until it has a row. */
  public SessionWriter(MaxCompute service, WriteSpec spec, Path spoolDirectory) {
    spec.checkUploadable("Write it from a batch job.");
    this.service = service;
    this.spec = spec;
    this.spoolDirectory = spoolDirectory;
    sender = new BlockSender(service);
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    if (router == null) {
      maxFieldSize =
          maxFieldSize > 0
              ? maxFieldSize
              : service.namespaces().maxFieldSize(spec.table().id().project());
      buffer =
          new BlockBuffer<>(
              service.settings(), spec.table().columns(), maxFieldSize, spoolDirectory);
      router = new PartitionRouter(spec, spec.table().columns(), maxFieldSize, buffer::beginRow);
    }
    return router.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    Objects.requireNonNull(router).place(false);
    Objects.requireNonNull(buffer).endRow();
  }

  /** Uploads the rows since the last flush, creating their partitions where missing. */
  public List<PendingSession> flush() {
    if (buffer == null) {
      return List.of();
    }
    try {
      Map<PartitionSpec, SpooledBlock> blocks = buffer.finish();
      Map<PartitionSpec, PartitionSpec> stored =
          TargetPartitions.prepare(service, spec, blocks.keySet());
      return Threads.callEach(
          List.copyOf(blocks.entrySet()),
          each -> upload(Objects.requireNonNull(stored.get(each.getKey())), each.getValue()));
    } finally {
      close();
    }
  }

  /** Drops the rows since the last flush. */
  @Override
  public void close() {
    if (buffer != null) {
      buffer.close();
      buffer = null;
      router = null;
    }
  }

  private PendingSession upload(PartitionSpec partition, SpooledBlock block) {
    return sender.sendAlone(
        new TablePartition(spec.table().id(), partition),
        spec.overwrites(),
        spec.table().columns(),
        block);
  }
}
