package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.EncodeBuffers;
import io.maxcompute.connector.common.wire.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects rows into one block for each key, such as a partition, under one memory budget however
 * many are open: half for batches being filled, and half for the spool.
 */
public final class BlockBuffer<K> implements AutoCloseable {
  /** Small enough to be encoded while it is still in the processor's cache. */
  static final long BATCH_BYTES = 512 * 1024;

  static final int BATCH_ROWS = 8192;
  private static final int EMPTY_COLUMN_BYTES = 512;

  private final List<Column> columns;
  private final long maxFieldSize;
  private final WireFormat format;
  private final long batchBudget;
  private final Supplier<Spool> spools;
  private final EncodeBuffers buffers = new EncodeBuffers();
  private final Map<K, Lane> lanes = new LinkedHashMap<>();
  private final List<Lane> filling = new ArrayList<>();
  private long charged;
  private long bytesAdded;
  private @Nullable Lane current;

  private final class Lane {
    final K key;
    final SpooledBlock block;
    @Nullable BatchBuilder builder;
    long batchBytes;
    long largestBatch;

    Lane(K key, SpooledBlock block) {
      this.key = key;
      this.block = block;
    }
  }

  public BlockBuffer(
      Settings settings, List<Column> columns, long maxFieldSize, Path spoolDirectory) {
    this(
        settings,
        columns,
        maxFieldSize,
        always(new Spool(spoolDirectory, settings.get(Options.BUFFER_SIZE) / 2)));
  }

  /** A buffer whose blocks each have their own spool, so that they can be taken out one by one. */
  public static <K> BlockBuffer<K> ofSeparateBlocks(
      Settings settings, List<Column> columns, long maxFieldSize, Path spoolDirectory) {
    return new BlockBuffer<>(settings, columns, maxFieldSize, () -> new Spool(spoolDirectory, 0));
  }

  private BlockBuffer(
      Settings settings, List<Column> columns, long maxFieldSize, Supplier<Spool> spools) {
    this.columns = columns;
    this.maxFieldSize = maxFieldSize;
    format = FormatChoice.of(settings, columns);
    batchBudget = settings.get(Options.BUFFER_SIZE) / 2;
    this.spools = spools;
  }

  public BatchBuilder beginRow(K key) {
    Lane lane = current;
    if (lane == null || !lane.key.equals(key)) {
      lane =
          lanes.computeIfAbsent(
              key,
              each -> new Lane(each, new SpooledBlock(format, columns, spools.get(), buffers)));
      current = lane;
    }
    if (lane.builder == null) {
      lane.builder = new BatchBuilder(columns, maxFieldSize);
      filling.add(lane);
      charged += (long) EMPTY_COLUMN_BYTES * columns.size();
    }
    return lane.builder;
  }

  public void endRow() {
    Lane lane = Objects.requireNonNull(current);
    BatchBuilder builder = Objects.requireNonNull(lane.builder);
    builder.endRow();
    long bytes = builder.sizeInBytes();
    bytesAdded += bytes - lane.batchBytes;
    lane.batchBytes = bytes;
    if (bytes > lane.largestBatch) {
      // Arrays grow by doubling, and a builder keeps them for its next batch.
      charged += 2 * (bytes - lane.largestBatch);
      lane.largestBatch = bytes;
    }
    if (charged > batchBudget) {
      spoolAll();
    } else if (bytes >= BATCH_BYTES || builder.rowCount() >= BATCH_ROWS) {
      lane.block.add(builder.batch());
      builder.reset();
      lane.batchBytes = 0;
    }
  }

  /** The size of all rows so far, before compression. */
  public long bytesAdded() {
    return bytesAdded;
  }

  /**
   * The size of each block. Rows that are not compressed yet count in full, until {@link
   * #spoolAll}.
   */
  public Map<K, Long> sizes() {
    try {
      buffers.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<K, Long> sizes = new LinkedHashMap<>();
    lanes.forEach((key, lane) -> sizes.put(key, lane.block.bytes() + lane.batchBytes));
    return sizes;
  }

  /** Finishes one of {@link #ofSeparateBlocks separate blocks}, which the caller must release. */
  public SpooledBlock take(K key) {
    Lane lane = Objects.requireNonNull(lanes.get(key));
    if (filling.remove(lane)) {
      charged -= 2 * lane.largestBatch + (long) EMPTY_COLUMN_BYTES * columns.size();
      spool(lane);
    }
    lane.block.finish();
    lanes.remove(key);
    current = null;
    return lane.block;
  }

  /** The blocks that have rows. They can be sent until this buffer is closed. */
  public Map<K, SpooledBlock> finish() {
    spoolAll();
    Map<K, SpooledBlock> blocks = new LinkedHashMap<>();
    for (Lane lane : lanes.values()) {
      if (lane.block.rows() > 0) {
        blocks.put(lane.key, lane.block.finish());
      }
    }
    return blocks;
  }

  @Override
  public void close() {
    lanes.values().forEach(lane -> lane.block.release());
  }

  /** Compresses the rows that wait in batches. */
  public void spoolAll() {
    filling.forEach(this::spool);
    filling.clear();
    charged = 0;
  }

  private void spool(Lane lane) {
    if (lane.builder != null && lane.builder.rowCount() > 0) {
      lane.block.add(lane.builder.batch());
    }
    lane.builder = null;
    lane.batchBytes = 0;
    lane.largestBatch = 0;
  }

  private static Supplier<Spool> always(Spool shared) {
    return () -> shared;
  }
}
