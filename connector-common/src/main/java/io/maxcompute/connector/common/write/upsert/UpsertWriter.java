package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.PartitionRouter;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.RowSink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes the upserts and deletes of one task, from one thread; the last change to a key wins. They
 * go to a local spool, and the service sees nothing before {@link #flush}. The engine must send all
 * rows of a partition to the same writer.
 */
public final class UpsertWriter implements RowSink, AutoCloseable {
  /** Half of what the vendor's client buffers at most, so that most buckets take one request. */
  private static final long PIECE_BYTES = 32 << 20;

  private final MaxCompute service;
  private final UpsertSpec spec;
  private final Path spoolDirectory;
  private final Settings bufferSettings;
  private final List<Column> spooledColumns;
  private final int[] notNullColumns;
  private final KeepAlive keepAlive;
  private final PartitionUpload upload;
  private @Nullable PartitionRouter router;
  private long maxFieldSize;
  private @Nullable BlockBuffer<PartitionSpec> buffer;
  private @Nullable BatchBuilder row;

  /** Sends nothing until it has a row. */
  public UpsertWriter(MaxCompute service, UpsertSpec spec, Path spoolDirectory) {
    this(service, spec, spoolDirectory, PIECE_BYTES, KeepAlive.INTERVAL);
  }

  UpsertWriter(
      MaxCompute service,
      UpsertSpec spec,
      Path spoolDirectory,
      long pieceBytes,
      Duration keepAliveInterval) {
    this.service = service;
    this.spec = spec;
    this.spoolDirectory = spoolDirectory;
    // A flush sorts the spooled rows into a second buffer, so each gets half of the budget.
    long half = (service.settings().get(Options.BUFFER_SIZE) + 1) / 2;
    bufferSettings = service.settings().with(Options.BUFFER_SIZE, half + "B");
    List<Column> columns = spec.table().columns();
    // A delete needs only its key, so endRow checks the other NOT NULL columns.
    spooledColumns =
        Columns.concat(
            columns.stream()
                .map(column -> new Column(column.name(), column.type(), !spec.isKey(column), null))
                .toList(),
            List.of(BucketSplitter.OPERATION));
    notNullColumns =
        spec.updated().stream()
            .filter(column -> !column.nullable())
            .mapToInt(columns::indexOf)
            .toArray();
    keepAlive = new KeepAlive(service, keepAliveInterval);
    upload =
        new PartitionUpload(service, spec, bufferSettings, spoolDirectory, pieceBytes, keepAlive);
  }

  /** Columns keep their index in the table. Leave out those that the spec does not update. */
  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    if (router == null) {
      maxFieldSize =
          maxFieldSize > 0
              ? maxFieldSize
              : service.namespaces().maxFieldSize(spec.table().id().project());
      buffer = new BlockBuffer<>(bufferSettings, spooledColumns, maxFieldSize, spoolDirectory);
      router = new PartitionRouter(spec.write(), spooledColumns, maxFieldSize, buffer::beginRow);
    }
    row = router.beginRow(dynamicValues);
    return row;
  }

  /** Ends the row as an insert, or as an update of the row with its key. */
  @Override
  public void endRow() {
    BatchBuilder builder = Objects.requireNonNull(row);
    for (int column : notNullColumns) {
      if (!builder.hasValue(column)) {
        throw builder.column(column).badValue("NULL", "the column is NOT NULL");
      }
    }
    end(BucketSplitter.UPSERT);
  }

  /** Ends the row as the deletion of the row with its key. Only the key has to be written. */
  public void endDelete() {
    end(BucketSplitter.DELETE);
  }

  private void end(byte operation) {
    Objects.requireNonNull(row).column(spooledColumns.size() - 1).writeLong(operation);
    Objects.requireNonNull(router).place(operation == BucketSplitter.DELETE);
    Objects.requireNonNull(buffer).endRow();
  }

  /**
   * Uploads the changes since the last flush into one new session for each partition, creating the
   * partitions where missing. The sessions are kept alive until they end or this writer is closed.
   * After a failure those changes are gone, and none of them can be published.
   */
  public List<PendingUpsert> flush() {
    if (buffer == null) {
      return List.of();
    }
    List<PendingUpsert> sessions = new ArrayList<>();
    try {
      Map<PartitionSpec, SpooledBlock> changes = buffer.finish();
      spec.write().checkSchema(service);
      Map<PartitionSpec, PartitionSpec> stored =
          TargetPartitions.prepare(service, spec.write(), changes.keySet());
      changes.forEach(
          (partition, rows) ->
              sessions.add(upload.upload(Objects.requireNonNull(stored.get(partition)), rows)));
      return sessions;
    } catch (RuntimeException e) {
      UpsertCommitter.abort(service, sessions);
      throw e;
    } finally {
      dropBuffer();
    }
  }

  /** Drops the changes since the last flush. Flushed sessions can still be committed. */
  @Override
  public void close() {
    keepAlive.close();
    dropBuffer();
  }

  private void dropBuffer() {
    if (buffer != null) {
      buffer.close();
      buffer = null;
      row = null;
      router = null;
    }
  }
}
