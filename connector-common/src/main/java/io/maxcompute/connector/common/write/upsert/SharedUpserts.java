package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;

/**
 * The sessions that the tasks of one batch upsert share, one for each partition. Each task has its
 * own keys, and one change for each, so their order does not matter.
 *
 * <p>Nothing takes a failed attempt's rows out of a session. So each attempt claims its sessions
 * with a digest of its rows before it sends any. A retry with the same rows only repeats them, and
 * one with other rows is refused.
 */
public final class SharedUpserts implements AutoCloseable {
  /** What an attempt is about to send. */
  public record Claim(int task, long digest, List<PartitionSpec> partitions) {
    private static final int VERSION = 1;

    public byte[] toBytes() {
      return StoredForm.toBytes(
          VERSION,
          this,
          (claim, out) -> {
            out.writeInt(task);
            out.writeLong(digest);
            StoredForm.writeList(partitions, out, PartitionSpec::write);
          });
    }

    public static Claim fromBytes(byte[] bytes) {
      return StoredForm.fromBytes(
          "a claim of upsert sessions",
          VERSION,
          bytes,
          in ->
              new Claim(in.readInt(), in.readLong(), StoredForm.readList(in, PartitionSpec::read)));
    }
  }

  private final MaxCompute service;
  private final WriteSpec spec;
  private final KeepAlive keepAlive;
  private final Map<Integer, Long> digests = new HashMap<>();
  private final Map<PartitionSpec, PendingUpsert> sessions = new ConcurrentHashMap<>();
  private final Map<Claim, Future<List<PendingUpsert>>> running = new HashMap<>();
  private volatile boolean closed;

  public SharedUpserts(MaxCompute service, WriteSpec spec) {
    this.service = service.until(() -> closed);
    this.spec = spec;
    keepAlive = new KeepAlive(service, KeepAlive.INTERVAL);
  }

  /** As {@link #claim}, without waiting. Ask again until it answers. */
  public Optional<List<PendingUpsert>> tryClaim(Claim claim) {
    synchronized (running) {
      Future<List<PendingUpsert>> answer =
          running.computeIfAbsent(claim, unused -> Threads.start("claim", () -> claim(claim)));
      if (!answer.isDone()) {
        return Optional.empty();
      }
      running.remove(claim);
      return Optional.of(Threads.await(answer, "upsert into " + spec.table().id()));
    }
  }

  /**
   * A session for each of the partitions, which are created where missing. Safe from any thread.
   */
  public synchronized List<PendingUpsert> claim(Claim claim) {
    Long earlier = digests.get(claim.task());
    if (earlier != null && earlier != claim.digest()) {
      throw new MaxComputeException(
              ("Cannot upsert into %s: task %d failed while it sent its rows, and got other rows when it ran again."
                      + " The first ones cannot be taken back, so nothing was published. Run the job again.")
                  .formatted(spec.table().id(), claim.task()))
          .permanent();
    }
    List<PartitionSpec> unopened =
        claim.partitions().stream().filter(partition -> !sessions.containsKey(partition)).toList();
    Threads.callEach(
        List.copyOf(TargetPartitions.prepare(service, spec, unopened).entrySet()),
        stored -> sessions.computeIfAbsent(stored.getKey(), unused -> open(stored.getValue())));
    if (!claim.partitions().isEmpty()) {
      digests.put(claim.task(), claim.digest());
    }
    return claim.partitions().stream().map(sessions::get).toList();
  }

  private PendingUpsert open(PartitionSpec stored) {
    TablePartition target = new TablePartition(spec.table().id(), stored);
    PendingUpsert session = new PendingUpsert(target, service.upserts().open(target).id(), 0, 0);
    keepAlive.add(session);
    return session;
  }

  /** Discards the sessions that are still open, and never throws. */
  public void abort(MaxCompute through) {
    close();
    UpsertCommitter.abort(through, List.copyOf(sessions.values()));
  }

  /** Stops keeping the sessions alive. Commits and aborts nothing. */
  @Override
  public void close() {
    closed = true;
    keepAlive.close();
  }
}
