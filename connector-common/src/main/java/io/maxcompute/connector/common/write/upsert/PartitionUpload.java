package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UpsertStatus;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.block.EncodedRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Puts a partition's spooled changes into one session. */
final class PartitionUpload {
  /** Half of what the vendor's client buffers at most, so that most buckets take one request. */
  static final long PIECE_BYTES = 32 << 20;

  private final MaxCompute service;
  private final UpsertSpec spec;
  private final TablePartition target;
  private final Path spoolDirectory;
  private final long pieceBytes;
  private final KeepAlive keepAlive;
  private final List<EncodedRows> changes = new ArrayList<>();
  private @Nullable PendingUpsert session;
  private long claim;
  private boolean shared;

  PartitionUpload(
      MaxCompute service,
      UpsertSpec spec,
      TablePartition target,
      Path spoolDirectory,
      long pieceBytes,
      KeepAlive keepAlive) {
    this.service = service;
    this.spec = spec;
    this.target = target;
    this.spoolDirectory = spoolDirectory;
    this.pieceBytes = pieceBytes;
    this.keepAlive = keepAlive;
  }

  /** An upload sorts the spooled rows into a second buffer, so each gets half of the memory. */
  static Settings withHalfBuffer(Settings settings) {
    return settings.with(Options.BUFFER_SIZE, (settings.get(Options.BUFFER_SIZE) + 1) / 2 + "B");
  }

  /** Uses a session that other writers send to as well. After a failure it takes one of its own. */
  PartitionUpload joining(PendingUpsert common, long claimOnIt) {
    session = common;
    claim = claimOnIt;
    shared = true;
    return this;
  }

  /**
   * Adds changes to the session. They must stay readable until the last call has returned.
   *
   * @param moreFollow whether there may be another call
   */
  void send(List<? extends EncodedRows> added, boolean moreFollow) {
    changes.addAll(added);
    Backoff backoff = service.backoff();
    while (true) {
      try {
        sendOnce(session == null ? changes : added, moreFollow);
        return;
      } catch (BucketSender.OrderInDoubt e) {
        // Only a new session is out of the stray request's reach.
        backoff.pause(e.failure);
      }
    }
  }

  PendingUpsert session() {
    return Objects.requireNonNull(session);
  }

  UpsertShare share(SessionSharing sharing) {
    return sharing.share(session(), claim, shared);
  }

  List<EncodedRows> changes() {
    return changes;
  }

  /** Gives the session up, if there is one. It never throws. */
  void abort() {
    if (session != null) {
      keepAlive.remove(session);
      if (!shared) {
        UpsertCommitter.abort(service, List.of(session));
      }
      session = null;
      shared = false;
    }
  }

  private void sendOnce(List<? extends EncodedRows> unsent, boolean moreFollow) {
    UpsertStatus status =
        session == null ? service.upserts().open(target) : service.upserts().status(session);
    if (session != null) {
      keepAlive.remove(session);
    }
    session =
        new PendingUpsert(
            target,
            status.id(),
            changes.stream().mapToLong(EncodedRows::rows).sum(),
            changes.stream().mapToLong(EncodedRows::bytes).sum());
    keepAlive.add(session);
    try {
      new BucketUpload(service, spec, session, status, spoolDirectory, pieceBytes, shared)
          .send(unsent, moreFollow ? BucketSender.Order.MORE_FOLLOW : BucketSender.Order.LAST);
    } catch (RuntimeException e) {
      abort();
      throw e;
    }
  }
}
