package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A writer's rows, as one growing block for each partition. It sends nothing until it has a row.
 */
public final class PartitionBlocks implements RowSink, AutoCloseable {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final LongFunction<BlockBuffer<PartitionSpec>> newBuffer;
  private @Nullable BlockBuffer<PartitionSpec> buffer;
  private @Nullable PartitionRouter router;
  private long maxFieldSize;

  /**
   * Blocks that can be {@linkplain #take taken} one by one. {@code settings} choose their format.
   */
  public PartitionBlocks(
      MaxCompute service, Settings settings, WriteSpec spec, Path spoolDirectory) {
    this(
        service,
        spec,
        maxFieldSize ->
            BlockBuffer.ofSeparateBlocks(
                settings, spec.table().columns(), maxFieldSize, spoolDirectory));
  }

  private PartitionBlocks(
      MaxCompute service, WriteSpec spec, LongFunction<BlockBuffer<PartitionSpec>> newBuffer) {
    this.service = service;
    this.spec = spec;
    this.newBuffer = newBuffer;
  }

  /** Blocks that share one file, and so are {@linkplain #finish finished} together. */
  public static PartitionBlocks inOneSpool(
      MaxCompute service, WriteSpec spec, Path spoolDirectory) {
    return new PartitionBlocks(
        service,
        spec,
        maxFieldSize ->
            new BlockBuffer<>(
                service.settings(), spec.table().columns(), maxFieldSize, spoolDirectory));
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    if (router == null) {
      if (maxFieldSize == 0) {
        maxFieldSize = service.namespaces().maxFieldSize(spec.table().id().project());
      }
      buffer = newBuffer.apply(maxFieldSize);
      router = new PartitionRouter(spec, spec.table().columns(), maxFieldSize, buffer::beginRow);
    }
    return router.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    Objects.requireNonNull(router).place(false);
    Objects.requireNonNull(buffer).endRow();
  }

  /** The size of the rows since the last {@link #close}, before compression. */
  public long bytesAdded() {
    return buffer == null ? 0 : buffer.bytesAdded();
  }

  /** Makes the sizes exact. Until then, the latest rows count uncompressed. */
  public void compress() {
    if (buffer != null) {
      buffer.spoolAll();
    }
  }

  /** Each partition with the size of its block. */
  public List<Map.Entry<PartitionSpec, Long>> largestFirst() {
    return buffer == null
        ? List.of()
        : buffer.sizes().entrySet().stream()
            .sorted(Map.Entry.<PartitionSpec, Long>comparingByValue().reversed())
            .toList();
  }

  /** Finishes one block, which the caller must release. */
  public SpooledBlock take(PartitionSpec partition) {
    return Objects.requireNonNull(buffer).take(partition);
  }

  /** Finishes all blocks that have rows. They can be sent until {@link #close}. */
  public Map<PartitionSpec, SpooledBlock> finish() {
    return buffer == null ? Map.of() : buffer.finish();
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
