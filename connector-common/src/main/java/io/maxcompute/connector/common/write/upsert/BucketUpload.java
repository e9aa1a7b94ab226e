package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UpsertStatus;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.EncodedRows;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.upsert.BucketSplitter.Piece;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Sorts spooled changes by bucket and sends them, with the buckets side by side. Many changes are
 * sorted in lanes, each on its own core and for its own share of the buckets.
 */
record BucketUpload(
    MaxCompute service,
    UpsertSpec spec,
    PendingUpsert session,
    UpsertStatus status,
    Path spoolDirectory,
    long pieceBytes) {
  /** Each lane decodes and hashes every row, so more of them gain little. */
  private static final int MOST_LANES_AT_ONCE = 4;

  private static final long LANE_BYTES = 2 << 20;

  void send(List<? extends EncodedRows> changes, BucketSender.Order order) {
    long bytes = changes.stream().mapToLong(EncodedRows::bytes).sum();
    // Tasks that share a session have the cores already.
    int cores = order == BucketSender.Order.ANY ? 1 : Runtime.getRuntime().availableProcessors();
    int atOnce = (int) Math.min(Math.min(cores, MOST_LANES_AT_ONCE), 1 + bytes / LANE_BYTES);
    int lanes = (int) Math.min(status.slots().size(), atOnce * turns(changes));
    Settings half = PartitionUpload.withHalfBuffer(service.settings());
    Settings share =
        half.with(Options.BUFFER_SIZE, Math.max(1, half.get(Options.BUFFER_SIZE) / atOnce) + "B")
            .with(Options.FORMAT, "record");
    for (int first = 0; first < lanes; first += atOnce) {
      Threads.callEach(
          IntStream.range(first, Math.min(lanes, first + atOnce)).boxed().toList(),
          lane -> sendLane(changes, bucket -> bucket % lanes == lane, share, order));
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
      BucketSender.Order order) {
    BucketSplitter splitter = new BucketSplitter(spec, status, buckets);
    try (BlockBuffer<Piece> pieces =
        new BlockBuffer<>(memory, splitter.requestColumns(), Long.MAX_VALUE, spoolDirectory)) {
      changes.forEach(rows -> split(rows, splitter, pieces));
      return sendPieces(pieces.finish(), order);
    }
  }

  private void split(EncodedRows rows, BucketSplitter splitter, BlockBuffer<Piece> pieces) {
    List<Column> columns =
        Columns.concat(spec.table().columns(), List.of(BucketSplitter.OPERATION));
    Batch batch = new Batch(columns);
    try (BatchDecoder decoder =
        BatchDecoder.open(
            rows.format(), rows.format().contentEncoding(Compression.LZ4), rows.open(), columns)) {
      while (decoder.next(batch)) {
        service.checkCancelled("upsert into " + spec.table().id());
        splitter.split(batch, pieces, pieceBytes);
      }
    } catch (IOException e) {
      throw new MaxComputeException(
          "Cannot read back the rows spooled in "
              + spoolDirectory
              + ": "
              + e.getMessage()
              + ". Check that disk.",
          e);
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
