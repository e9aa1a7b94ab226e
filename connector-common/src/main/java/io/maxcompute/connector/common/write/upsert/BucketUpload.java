package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UpsertStatus;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.EncodedRows;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.upsert.BucketSplitter.Piece;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts spooled changes by bucket and sends them, with the buckets side by side. Many changes are
 * sorted in lanes, each on its own core and for its own share of the buckets.
 *
 * @param shared whether other tasks send to the session. They have the other cores already
 */
record BucketUpload(
    MaxCompute service,
    UpsertSpec spec,
    PendingUpsert session,
    UpsertStatus status,
    Path spoolDirectory,
    long pieceBytes,
    boolean shared) {
  /** Each lane decodes and hashes every row, so more of them gain little. */
  private static final int MOST_LANES_AT_ONCE = 4;

  private static final long LANE_BYTES = 2 << 20;

  void send(List<? extends EncodedRows> changes, BucketSender.Order order) {
    send(changes, order, null);
  }

  void send(EncodedRows changes, KeyedCut cut) {
    send(List.of(changes), BucketSender.Order.ANY, cut);
  }

  private void send(
      List<? extends EncodedRows> changes, BucketSender.Order order, @Nullable KeyedCut cut) {
    long bytes = changes.stream().mapToLong(EncodedRows::bytes).sum();
    int cores = shared ? 1 : Runtime.getRuntime().availableProcessors();
    int atOnce = (int) Math.min(Math.min(cores, MOST_LANES_AT_ONCE), 1 + bytes / LANE_BYTES);
    int lanes = (int) Math.min(status.slots().size(), atOnce * turns(changes));
    Settings half = PartitionUpload.withHalfBuffer(service.settings());
    Settings share =
        half.with(Options.BUFFER_SIZE, Math.max(1, half.get(Options.BUFFER_SIZE) / atOnce) + "B")
            .with(Options.FORMAT, "record");
    for (int first = 0; first < lanes; first += atOnce) {
      Threads.callEach(
          IntStream.range(first, Math.min(lanes, first + atOnce)).boxed().toList(),
          lane -> sendLane(changes, bucket -> bucket % lanes == lane, share, order, cut));
    }
  }

  /** A sequence column keeps the keys of the running lanes in memory, so many keys take turns. */
  private long turns(List<? extends EncodedRows> changes) {
    long keys = spec.sequence() == null ? 0 : changes.stream().mapToLong(EncodedRows::rows).sum();
    return 1 + keys * SequenceFilter.BYTES_PER_KEY / (Runtime.getRuntime().maxMemory() / 8);
  }

  private List<Long> sendLane(
      List<? extends EncodedRows> changes,
      IntPredicate buckets,
      Settings memory,
      BucketSender.Order order,
      @Nullable KeyedCut cut) {
    BucketSplitter splitter = new BucketSplitter(spec, status, buckets);
    SpoolReader spool = new SpoolReader(service, spec.table(), spoolDirectory);
    List<Column> columns = splitter.requestColumns();
    try (BlockBuffer<Piece> sorted =
            new BlockBuffer<>(memory, columns, Long.MAX_VALUE, spoolDirectory);
        BlockBuffer<Piece> shortened =
            new BlockBuffer<>(memory, columns, Long.MAX_VALUE, spoolDirectory)) {
      for (EncodedRows rows : changes) {
        spool.read(
            rows,
            BucketSplitter.spooledColumns(spec.table()),
            batch -> splitter.split(batch, sorted, pieceBytes, cut));
      }
      Map<Piece, SpooledBlock> pieces = new HashMap<>(sorted.finish());
      pieces.forEach(
          (piece, rows) -> {
            if (cut != null && rows.rows() > cut.mostRows()) {
              KeyedCut.keepLast(spool, rows, columns, shortened, piece);
            }
          });
      pieces.putAll(shortened.finish());
      return sendPieces(pieces, order);
    }
  }

  private List<Long> sendPieces(Map<Piece, SpooledBlock> pieces, BucketSender.Order order) {
    Map<Integer, List<SpooledBlock>> byBucket = new TreeMap<>();
    pieces.entrySet().stream()
        .sorted(Comparator.comparingLong(piece -> piece.getKey().number()))
        .forEachOrdered(
            piece ->
                byBucket
                    .computeIfAbsent(piece.getKey().bucket(), bucket -> new ArrayList<>())
                    .add(piece.getValue()));
    return Threads.callEach(
        List.copyOf(byBucket.entrySet()),
        bucket ->
            new BucketSender(service, session, bucket.getKey(), status.slots().get(bucket.getKey()))
                .send(bucket.getValue(), order));
  }
}
