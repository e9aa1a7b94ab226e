package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One writer's way into the sessions that it shares with the other writers of its sink. */
public final class SessionSharing {
  /** The writer that was to open a session may have failed, and wait for this one's slot. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Duration POLL = Duration.ofMillis(20);

  private final UpsertLedger.Access ledger;
  private final int writer;
  private final int writers;
  private final Duration patience;
  private UpsertLedger.Round round;

  /**
   * @param sink the same for all writers of the sink, and for no others in the job
   * @param checkpoint the one that the writer was restored from, or zero
   * @param attempt the number of the attempt where all writers restart together, and else zero
   */
  public SessionSharing(
      UpsertLedger.Access ledger,
      String sink,
      int writer,
      int writers,
      long checkpoint,
      int attempt) {
    this(ledger, new UpsertLedger.Round(sink, checkpoint, attempt), writer, writers, PATIENCE);
  }

  SessionSharing(
      UpsertLedger.Access ledger,
      UpsertLedger.Round round,
      int writer,
      int writers,
      Duration patience) {
    this.ledger = ledger;
    this.round = round;
    this.writer = writer;
    this.writers = writers;
    this.patience = patience;
  }

  /** Call it after the flush for each checkpoint. */
  public void beginRound(long checkpoint) {
    // No later attempt takes this checkpoint again, and rescaling makes the writers' numbers
    // differ.
    round = new UpsertLedger.Round(round.sink(), checkpoint, -1);
  }

  /** A lone writer has sessions of its own, and never asks the ledger. */
  boolean isShared() {
    return writers > 1;
  }

  int writers() {
    return writers;
  }

  UpsertShare share(PendingUpsert session, long claim, boolean shared) {
    return new UpsertShare(session, round.sink(), round.checkpoint(), claim, shared);
  }

  /** The round's session for each of the partitions, which are created where missing. */
  Map<PartitionSpec, PendingUpsert> join(
      MaxCompute service, WriteSpec spec, Map<PartitionSpec, Long> claims) {
    Map<PartitionSpec, PendingUpsert> joined = new HashMap<>();
    Map<PartitionSpec, Long> left = new HashMap<>(claims);
    Map<PartitionSpec, PendingUpsert> opened = new HashMap<>();
    long start = System.nanoTime();
    while (!left.isEmpty()) {
      UpsertLedger.Answer answer = ledger.call(joining(round, writer, left, opened));
      joined.putAll(answer.joined());
      left.keySet().removeAll(joined.keySet());
      boolean impatient = System.nanoTime() - start > patience.toNanos();
      Collection<PartitionSpec> toOpen = impatient ? left.keySet() : answer.toOpen();
      if (!toOpen.isEmpty()) {
        opened.putAll(open(service, spec, toOpen));
      } else if (!left.isEmpty()) {
        pause(spec);
      }
    }
    UpsertCommitter.abort(
        service, opened.values().stream().filter(own -> !joined.containsValue(own)).toList());
    return joined;
  }

  private static UpsertLedger.Call<UpsertLedger.Answer> joining(
      UpsertLedger.Round round,
      int writer,
      Map<PartitionSpec, Long> claims,
      Map<PartitionSpec, PendingUpsert> opened) {
    return ledger -> ledger.join(round, writer, claims, opened);
  }

  private static Map<PartitionSpec, PendingUpsert> open(
      MaxCompute service, WriteSpec spec, Collection<PartitionSpec> partitions) {
    Map<PartitionSpec, PendingUpsert> opened = new ConcurrentHashMap<>();
    Threads.callEach(
        List.copyOf(TargetPartitions.prepare(service, spec, partitions).entrySet()),
        stored -> {
          TablePartition target = new TablePartition(spec.table().id(), stored.getValue());
          opened.put(
              stored.getKey(),
              new PendingUpsert(target, service.upserts().open(target).id(), 0, 0));
          return true;
        });
    return opened;
  }

  private static void pause(WriteSpec spec) {
    try {
      Thread.sleep(POLL.toMillis());
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted("upsert into " + spec.table().id());
    }
  }
}
