package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.PartitionRouter;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stream's rows, as one growing block for each partition. */
final class PartitionBlocks implements RowSink, AutoCloseable {
  private final MaxCompute service;
  private final Settings settings;
  private final WriteSpec spec;
  private final Path spoolDirectory;
  private @Nullable BlockBuffer<PartitionSpec> buffer;
  private @Nullable PartitionRouter router;
  private long maxFieldSize;

  /** {@code settings} choose the blocks' format. */
  PartitionBlocks(MaxCompute service, Settings settings, WriteSpec spec, Path spoolDirectory) {
    this.service = service;
    this.settings = settings;
    this.spec = spec;
    this.spoolDirectory = spoolDirectory;
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    if (router == null) {
      if (maxFieldSize == 0) {
        maxFieldSize = service.namespaces().maxFieldSize(spec.table().id().project());
      }
      buffer =
          BlockBuffer.ofSeparateBlocks(
              settings, spec.table().columns(), maxFieldSize, spoolDirectory);
      router = new PartitionRouter(spec, spec.table().columns(), maxFieldSize, buffer::beginRow);
    }
    return router.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    Objects.requireNonNull(router).place(false);
    Objects.requireNonNull(buffer).endRow();
  }

  /** Since the last {@link #close}, before compression. */
  long bytesAdded() {
    return buffer == null ? 0 : buffer.bytesAdded();
  }

  /** Makes the sizes exact. Until then, the latest rows count uncompressed. */
  void compress() {
    if (buffer != null) {
      buffer.spoolAll();
    }
  }

  /** Each partition with the size of its block. */
  List<Map.Entry<PartitionSpec, Long>> largestFirst() {
    return buffer == null
        ? List.of()
        : buffer.sizes().entrySet().stream()
            .sorted(Map.Entry.<PartitionSpec, Long>comparingByValue().reversed())
            .toList();
  }

  SpooledBlock take(PartitionSpec partition) {
    return Objects.requireNonNull(buffer).take(partition);
  }

  /** Drops what was not taken, and forgets the partitions. More rows may follow. */
  @Override
  public void close() {
    if (buffer != null) {
      buffer.close();
      buffer = null;
      router = null;
    }
  }
}
