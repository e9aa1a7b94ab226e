package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UpsertStatus;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.upsert.BucketSplitter.Piece;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Puts a partition's spooled changes into a new session, with its buckets sent side by side. */
final class PartitionUpload {
  private final MaxCompute service;
  private final UpsertSpec spec;
  private final Settings bufferSettings;
  private final Path spoolDirectory;
  private final long pieceBytes;
  private final KeepAlive keepAlive;

  PartitionUpload(
      MaxCompute service,
      UpsertSpec spec,
      Settings bufferSettings,
      Path spoolDirectory,
      long pieceBytes,
      KeepAlive keepAlive) {
    this.service = service;
    this.spec = spec;
    this.bufferSettings = bufferSettings.with(Options.FORMAT, "record");
    this.spoolDirectory = spoolDirectory;
    this.pieceBytes = pieceBytes;
    this.keepAlive = keepAlive;
  }

  PendingUpsert upload(PartitionSpec partition, SpooledBlock changes) {
    TablePartition target = new TablePartition(spec.table().id(), partition);
    Backoff backoff = service.backoff();
    while (true) {
      try {
        return uploadOnce(target, changes);
      } catch (BucketSender.OrderInDoubt e) {
        // Only a new session is out of the stray request's reach.
        backoff.pause(e.failure);
      }
    }
  }

  private PendingUpsert uploadOnce(TablePartition target, SpooledBlock changes) {
    UpsertStatus opened = service.upserts().open(target);
    PendingUpsert session = new PendingUpsert(target, opened.id(), changes.rows(), changes.bytes());
    keepAlive.add(session);
    try {
      BucketSplitter splitter = new BucketSplitter(spec, opened);
      try (BlockBuffer<Piece> pieces =
          new BlockBuffer<>(
              bufferSettings, splitter.requestColumns(), Long.MAX_VALUE, spoolDirectory)) {
        split(changes, splitter, pieces);
        send(session, opened, pieces.finish());
      }
      return session;
    } catch (RuntimeException e) {
      keepAlive.remove(session);
      UpsertCommitter.abort(service, List.of(session));
      throw e;
    }
  }

  private void split(SpooledBlock changes, BucketSplitter splitter, BlockBuffer<Piece> pieces) {
    Batch batch =
        new Batch(Columns.concat(spec.table().columns(), List.of(BucketSplitter.OPERATION)));
    try (BatchDecoder decoder = changes.decode()) {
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

  private void send(PendingUpsert session, UpsertStatus opened, Map<Piece, SpooledBlock> pieces) {
    Map<Integer, List<SpooledBlock>> byBucket = new TreeMap<>();
    pieces.entrySet().stream()
        .sorted(Comparator.comparingLong(piece -> piece.getKey().number()))
        .forEachOrdered(
            piece ->
                byBucket
                    .computeIfAbsent(piece.getKey().bucket(), bucket -> new ArrayList<>())
                    .add(piece.getValue()));
    Threads.callEach(
        List.copyOf(byBucket.entrySet()),
        bucket ->
            new BucketSender(service, session, bucket.getKey(), opened.slots().get(bucket.getKey()))
                .send(bucket.getValue()));
  }
}
