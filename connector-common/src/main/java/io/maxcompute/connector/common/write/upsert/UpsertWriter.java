package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UpsertStatus;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.EncodedRows;
import io.maxcompute.connector.common.write.block.PartitionRouter;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.RowSink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes the upserts and deletes of one task, from one thread; the last change to a key wins. They
 * go to a local spool, and the service sees nothing before a flush or {@link #sendIfFull}. The
 * engine must send all rows of a partition to the same writer or, where sessions are shared, all
 * rows of a key.
 */
public final class UpsertWriter implements RowSink, AutoCloseable {
  private static final int BUFFERS_UNSENT = 4;

  /** Sorting this many spooled bytes takes little memory, so several partitions can go at once. */
  private static final long SMALL_BYTES = 256 << 10;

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
  public void sendIfFull(SessionSharing sharing) {
    // A sequence column compares all changes of a commit.
    if (buffer != null && buffer.bytesAdded() >= mostUnsent && spec.sequence() == null) {
      send(sharing, true);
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
    send(null, false);
    List<PendingUpsert> sessions = uploads.values().stream().map(PartitionUpload::session).toList();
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
      Map<PartitionSpec, SpooledBlock> changes = unsent();
      Iterator<PendingUpsert> sessions = claim.apply(List.copyOf(changes.keySet())).iterator();
      List<PendingUpsert> filled = new ArrayList<>();
      for (SpooledBlock rows : changes.values()) {
        PendingUpsert session = sessions.next();
        uploadInto(session).send(List.of(rows), BucketSender.Order.ANY);
        filled.add(withRows(session, rows));
      }
      return filled;
    } finally {
      dropChanges();
    }
  }

  /** As {@link #flush}, for one of a batch job's writers. A task that runs again repeats it. */
  public List<UpsertShare> flushShares(SessionSharing sharing) {
    if (!sharing.isShared()) {
      return flush().stream().map(session -> sharing.share(session, 0, false)).toList();
    }
    try {
      Map<PartitionSpec, SpooledBlock> changes = unsent();
      if (!changes.isEmpty()) {
        spec.write().checkSchema(service);
      }
      SpoolReader spool = new SpoolReader(service, spec.table(), spoolDirectory);
      Map<PartitionSpec, KeyedCut> cuts = new HashMap<>();
      changes.forEach(
          (partition, rows) -> cuts.put(partition, KeyedCut.of(spool, rows, pieceBytes)));
      Map<PartitionSpec, Long> digests = new HashMap<>();
      cuts.forEach((partition, cut) -> digests.put(partition, cut.digest()));
      Map<PartitionSpec, PendingUpsert> sessions = sharing.join(service, spec.write(), digests);
      sessions.values().forEach(keepAlive::add);
      return sendEach(
          changes,
          sharing.writers(),
          (partition, rows) -> {
            PendingUpsert session = Objects.requireNonNull(sessions.get(partition));
            KeyedCut cut = Objects.requireNonNull(cuts.get(partition));
            uploadInto(session).send(rows, cut);
            return sharing.share(withRows(session, rows), cut.digest(), true);
          });
    } finally {
      dropChanges();
    }
  }

  /** As {@link #flush}, with the changes for {@link KeptChanges}. Take them before the next row. */
  public FlushedChanges flushWithChanges(SessionSharing sharing) {
    send(sharing, false);
    FlushedChanges flushed = new FlushedChanges(spec, uploads.values(), sharing, this::dropChanges);
    uploads.clear();
    return flushed;
  }

  /** Drops the changes since the last flush. Flushed sessions can still be committed. */
  @Override
  public void close() {
    keepAlive.close();
    dropChanges();
  }

  private void send(@Nullable SessionSharing sharing, boolean moreFollow) {
    if (buffer == null) {
      return;
    }
    try {
      Map<PartitionSpec, SpooledBlock> changes = buffer.finish();
      spec.write().checkSchema(service);
      beginUploads(
          changes.keySet().stream().filter(each -> !uploads.containsKey(each)).toList(), sharing);
      sendEach(
          changes,
          sharing == null ? 1 : sharing.writers(),
          (partition, rows) -> {
            Objects.requireNonNull(uploads.get(partition)).send(List.of(rows), moreFollow);
            return true;
          });
      sentBytes += changes.values().stream().mapToLong(SpooledBlock::bytes).sum();
    } catch (RuntimeException e) {
      uploads.values().forEach(PartitionUpload::abort);
      dropChanges();
      throw e;
    }
    endBuffer();
  }

  private void beginUploads(List<PartitionSpec> partitions, @Nullable SessionSharing sharing) {
    if (sharing == null || !sharing.isShared()) {
      TargetPartitions.prepare(service, spec.write(), partitions)
          .forEach(
              (partition, stored) ->
                  uploads.put(partition, uploadTo(new TablePartition(spec.table().id(), stored))));
      return;
    }
    // A stream's writer never repeats a claim, since it may get other changes after a restart.
    long claim = UUID.randomUUID().getLeastSignificantBits();
    sharing
        .join(
            service,
            spec.write(),
            partitions.stream().collect(Collectors.toMap(each -> each, each -> claim)))
        .forEach(
            (partition, session) ->
                uploads.put(partition, uploadTo(session.target()).joining(session, claim)));
  }

  /**
   * Each of several writers has few buckets of a partition, so it sends as many small ones at once.
   */
  private static <R> List<R> sendEach(
      Map<PartitionSpec, SpooledBlock> changes,
      int writers,
      BiFunction<PartitionSpec, SpooledBlock, R> send) {
    List<List<Map.Entry<PartitionSpec, SpooledBlock>>> lanes = new ArrayList<>();
    int small = 0;
    for (Map.Entry<PartitionSpec, SpooledBlock> each : changes.entrySet()) {
      int lane = each.getValue().bytes() > SMALL_BYTES ? 0 : small++ % writers;
      if (lane == lanes.size()) {
        lanes.add(new ArrayList<>());
      }
      lanes.get(lane).add(each);
    }
    return Threads.callEach(
            lanes,
            lane -> lane.stream().map(each -> send.apply(each.getKey(), each.getValue())).toList())
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private Map<PartitionSpec, SpooledBlock> unsent() {
    return buffer == null ? Map.of() : buffer.finish();
  }

  private PartitionUpload uploadTo(TablePartition target) {
    return new PartitionUpload(service, spec, target, spoolDirectory, pieceBytes, keepAlive);
  }

  private BucketUpload uploadInto(PendingUpsert shared) {
    UpsertStatus status = service.upserts().status(shared);
    if (!status.isLive()) {
      throw new MaxComputeException(
          "Cannot write to %s: it is %s. Run the job again.".formatted(shared, status.state()));
    }
    return new BucketUpload(service, spec, shared, status, spoolDirectory, pieceBytes, true);
  }

  private static PendingUpsert withRows(PendingUpsert session, EncodedRows rows) {
    return new PendingUpsert(session.target(), session.id(), rows.rows(), rows.bytes());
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
