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
  private final Map<K, OpenBlock> openBlocks = new LinkedHashMap<>();
  private final List<OpenBlock> filling = new ArrayList<>();
  private long chargedBytes;
  private long bytesAdded;
  private @Nullable OpenBlock current;

  private final class OpenBlock {
    final K key;
    final SpooledBlock block;
    @Nullable BatchBuilder builder;
    long batchBytes;
    long largestBatch;

    OpenBlock(K key, SpooledBlock block) {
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
    OpenBlock open = current;
    if (open == null || !open.key.equals(key)) {
      open =
          openBlocks.computeIfAbsent(
              key,
              each ->
                  new OpenBlock(each, new SpooledBlock(format, columns, spools.get(), buffers)));
      current = open;
    }
    if (open.builder == null) {
      open.builder = new BatchBuilder(columns, maxFieldSize);
      filling.add(open);
      chargedBytes += (long) EMPTY_COLUMN_BYTES * columns.size();
    }
    return open.builder;
  }

  public void endRow() {
    OpenBlock open = Objects.requireNonNull(current);
    BatchBuilder builder = Objects.requireNonNull(open.builder);
    builder.endRow();
    long bytes = builder.sizeInBytes();
    bytesAdded += bytes - open.batchBytes;
    open.batchBytes = bytes;
    if (bytes > open.largestBatch) {
      // Arrays grow by doubling, and a builder keeps them for its next batch.
      chargedBytes += 2 * (bytes - open.largestBatch);
      open.largestBatch = bytes;
    }
    if (chargedBytes > batchBudget) {
      spoolAll();
    } else if (bytes >= BATCH_BYTES || builder.rowCount() >= BATCH_ROWS) {
      open.block.add(builder.batch());
      builder.reset();
      open.batchBytes = 0;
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
    openBlocks.forEach((key, open) -> sizes.put(key, open.block.bytes() + open.batchBytes));
    return sizes;
  }

  /** Finishes one of {@link #ofSeparateBlocks separate blocks}, which the caller must release. */
  public SpooledBlock take(K key) {
    OpenBlock open = Objects.requireNonNull(openBlocks.get(key));
    if (filling.remove(open)) {
      chargedBytes -= 2 * open.largestBatch + (long) EMPTY_COLUMN_BYTES * columns.size();
      spool(open);
    }
    open.block.finish();
    openBlocks.remove(key);
    current = null;
    return open.block;
  }

  /** The blocks that have rows. They can be sent until this buffer is closed. */
  public Map<K, SpooledBlock> finish() {
    spoolAll();
    Map<K, SpooledBlock> blocks = new LinkedHashMap<>();
    for (OpenBlock open : openBlocks.values()) {
      if (open.block.rows() > 0) {
        blocks.put(open.key, open.block.finish());
      }
    }
    return blocks;
  }

  @Override
  public void close() {
    openBlocks.values().forEach(open -> open.block.release());
  }

  /** Compresses the rows that wait in batches. */
  public void spoolAll() {
    filling.forEach(this::spool);
    filling.clear();
    chargedBytes = 0;
  }

  private void spool(OpenBlock open) {
    if (open.builder != null && open.builder.rowCount() > 0) {
      open.block.add(open.builder.batch());
    }
    open.builder = null;
    open.batchBytes = 0;
    open.largestBatch = 0;
  }

  private static Supplier<Spool> always(Spool shared) {
    return () -> shared;
  }
}
