package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UpsertStatus;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.PartitionRouter;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.RowSink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes the upserts and deletes of one task, from one thread; the last change to a key wins. They
 * go to a local spool, and the service sees nothing before {@link #flush} or {@link #sendIfFull}.
 * The engine must send all rows of a partition to the same writer or, for {@link #flushInto}, all
 * rows of a key.
 */
public final class UpsertWriter implements RowSink, AutoCloseable {
  private static final int BUFFERS_UNSENT = 4;

  private final MaxCompute service;
  private final UpsertSpec spec;
  private final Path spoolDirectory;
  private final Settings bufferSettings;
  private final List<Column> spooledColumns;
  private final int[] notNullColumns;
  private final KeepAlive keepAlive;
  private final long pieceBytes;
  private final long mostUnsent;
  private final Map<PartitionSpec, PartitionUpload> uploads = new LinkedHashMap<>();

  /** The buffers whose changes were sent. They are kept until the end of the flush. */
  private final List<BlockBuffer<PartitionSpec>> sent = new ArrayList<>();

  private long sentBytes;
  private @Nullable PartitionRouter router;
  private long maxFieldSize;
  private @Nullable BlockBuffer<PartitionSpec> buffer;
  private @Nullable BatchBuilder row;

  /** Sends nothing until it has a row. */
  public UpsertWriter(MaxCompute service, UpsertSpec spec, Path spoolDirectory) {
    this(service, spec, spoolDirectory, PartitionUpload.PIECE_BYTES, KeepAlive.INTERVAL);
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
    this.pieceBytes = pieceBytes;
    mostUnsent = BUFFERS_UNSENT * service.settings().get(Options.BUFFER_SIZE);
    bufferSettings = PartitionUpload.withHalfBuffer(service.settings());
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
   * For a stream, between rows: uploads the changes once they are many. The wait slows the input,
   * and leaves little for the flush.
   */
  public void sendIfFull() {
    // A sequence column compares all changes of a commit.
    if (buffer != null && buffer.bytesAdded() >= mostUnsent && spec.sequence() == null) {
      send(true);
    }
  }

  /** The bytes of the changes since the last flush. */
  public long spooledBytes() {
    return sentBytes
        + (buffer == null ? 0 : buffer.sizes().values().stream().mapToLong(Long::longValue).sum());
  }

  /**
   * Uploads the changes since the last flush into one new session for each partition, creating the
   * partitions where missing. The sessions are kept alive until they end or this writer is closed.
   * After a failure those changes are gone, and none of them can be published.
   */
  public List<PendingUpsert> flush() {
    List<PendingUpsert> sessions = flushWithChanges().sessions();
    dropChanges();
    return sessions;
  }

  /**
   * As {@link #flush}, into {@link SharedUpserts}. There must be at most one change for each key.
   *
   * @param claim gives a session for each partition, in their order
   */
  public List<PendingUpsert> flushInto(Function<List<PartitionSpec>, List<PendingUpsert>> claim) {
    try {
      Map<PartitionSpec, SpooledBlock> changes = buffer == null ? Map.of() : buffer.finish();
      Iterator<PendingUpsert> sessions = claim.apply(List.copyOf(changes.keySet())).iterator();
      List<PendingUpsert> filled = new ArrayList<>();
      for (SpooledBlock rows : changes.values()) {
        PendingUpsert session = sessions.next();
        UpsertStatus status = service.upserts().status(session);
        if (!status.isLive()) {
          throw new MaxComputeException(
              "Cannot write to %s: it is %s. Run the job again."
                  .formatted(session, status.state()));
        }
        new BucketUpload(service, spec, session, status, spoolDirectory, pieceBytes)
            .send(List.of(rows), BucketSender.Order.ANY);
        filled.add(new PendingUpsert(session.target(), session.id(), rows.rows(), rows.bytes()));
      }
      return filled;
    } finally {
      dropChanges();
    }
  }

  /** As {@link #flush}, with the changes for {@link KeptChanges}. Take them before the next row. */
  public FlushedChanges flushWithChanges() {
    send(false);
    FlushedChanges flushed = new FlushedChanges(spec, uploads.values(), this::dropChanges);
    uploads.clear();
    return flushed;
  }

  /** Drops the changes since the last flush. Flushed sessions can still be committed. */
  @Override
  public void close() {
    keepAlive.close();
    dropChanges();
  }

  private void send(boolean moreFollow) {
    if (buffer == null) {
      return;
    }
    try {
      Map<PartitionSpec, SpooledBlock> changes = buffer.finish();
      spec.write().checkSchema(service);
      TargetPartitions.prepare(service, spec.write(), changes.keySet())
          .forEach(
              (partition, stored) -> {
                SpooledBlock rows = Objects.requireNonNull(changes.get(partition));
                uploads
                    .computeIfAbsent(partition, unused -> uploadTo(stored))
                    .send(List.of(rows), moreFollow);
                sentBytes += rows.bytes();
              });
    } catch (RuntimeException e) {
      uploads.values().forEach(PartitionUpload::abort);
      dropChanges();
      throw e;
    }
    endBuffer();
  }

  private PartitionUpload uploadTo(PartitionSpec stored) {
    return new PartitionUpload(
        service,
        spec,
        new TablePartition(spec.table().id(), stored),
        spoolDirectory,
        pieceBytes,
        keepAlive);
  }

  private void endBuffer() {
    if (buffer != null) {
      sent.add(buffer);
      buffer = null;
      row = null;
      router = null;
    }
  }

  private void dropChanges() {
    endBuffer();
    sent.forEach(BlockBuffer::close);
    sent.clear();
    sentBytes = 0;
    uploads.clear();
  }
}
