package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Uploads rows into sessions of its own, one for each partition and flush. No other attempt can
 * touch them, and nothing shows until {@link SessionCommitter} commits them.
 */
public final class SessionWriter implements RowSink, AutoCloseable {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final Path spoolDirectory;
  private final BlockSender sender;
  private PartitionRouter router;
  private long maxFieldSize;
  private @Nullable BlockBuffer<PartitionSpec> buffer;

  /** Sends nothing until it has a row. */
  public SessionWriter(MaxCompute service, WriteSpec spec, Path spoolDirectory) {
    spec.checkUploadable("Write it from a batch job.");
    this.service = service;
    this.spec = spec;
    this.spoolDirectory = spoolDirectory;
    sender = new BlockSender(service);
    router = new PartitionRouter(spec);
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    if (buffer == null) {
      maxFieldSize =
          maxFieldSize > 0
              ? maxFieldSize
              : service.namespaces().maxFieldSize(spec.table().id().project());
      buffer =
          new BlockBuffer<>(
              service.settings(), spec.table().columns(), maxFieldSize, spoolDirectory);
    }
    return buffer.beginRow(router.route(dynamicValues));
  }

  @Override
  public void endRow() {
    Objects.requireNonNull(buffer).endRow();
  }

  /** Uploads the rows since the last flush, creating their partitions where missing. */
  public List<PendingSession> flush() {
    if (buffer == null) {
      return List.of();
    }
    try {
      Map<PartitionSpec, SpooledBlock> blocks = buffer.finish();
      service.ddl().addPartitions(spec.table().id(), blocks.keySet());
      return Threads.callEach(
          List.copyOf(blocks.entrySet()), each -> upload(each.getKey(), each.getValue()));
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
      router = new PartitionRouter(spec);
    }
  }

  private PendingSession upload(PartitionSpec partition, SpooledBlock block) {
    UploadStatus opened =
        service.uploads().open(new TablePartition(spec.table().id(), partition), spec.overwrites());
    boolean addedColumns = BlockSender.hasAddedColumns(opened, block.columns);
    return new PendingSession(
        opened.session(), List.of(sender.send(opened.session(), 0, block, addedColumns, 0)));
  }
}
