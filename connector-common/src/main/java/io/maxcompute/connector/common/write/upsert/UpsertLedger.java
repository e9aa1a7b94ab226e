package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Records which writers of a job have joined which upsert session. It lives where it outlasts the
 * tasks, makes no request, and is used by one thread.
 *
 * <p>Nothing takes a failed attempt's rows out of a session. So a writer leaves a claim here before
 * it sends any, and {@link UpsertShares} commits a session only if each claim on it was reported.
 */
public final class UpsertLedger {
  /** Work that is sent to the ledger. Its result must be serializable too. */
  public interface Call<R> extends Serializable {
    R on(UpsertLedger ledger);
  }

  /** An engine's way from a task to the job's ledger. */
  public interface Access {
    <R> R call(Call<R> call);
  }

  /**
   * The writers of a sink share one session for each partition and round.
   *
   * @param checkpoint the id of the checkpoint that began the round, or zero
   * @param attempt tells a round from the one that a restart has discarded
   */
  record Round(String sink, long checkpoint, int attempt) implements Serializable {}

  /**
   * @param toOpen the partitions whose session this writer must open. Others open the rest
   */
  record Answer(Map<PartitionSpec, PendingUpsert> joined, List<PartitionSpec> toOpen)
      implements Serializable {}

  private static final class Entry {
    final int opener;
    final Map<Integer, Long> claims = new HashMap<>();
    @Nullable PendingUpsert session;

    Entry(int opener) {
      this.opener = opener;
    }
  }

  private final Map<Round, Map<PartitionSpec, Entry>> open = new HashMap<>();
  private final Map<String, Sealed> sealed = new HashMap<>();

  private record Sealed(long before, Map<String, Set<Long>> claims) {}

  /**
   * @param claims a writer that repeats its claim may send only the rows that it had before
   * @param opened new sessions. The first one for a partition is taken
   */
  Answer join(
      Round round,
      int writer,
      Map<PartitionSpec, Long> claims,
      Map<PartitionSpec, PendingUpsert> opened) {
    Map<PartitionSpec, Entry> entries = open.computeIfAbsent(round, unused -> new HashMap<>());
    Answer answer = new Answer(new HashMap<>(), new ArrayList<>());
    claims.forEach(
        (partition, claim) -> {
          Entry entry = entries.get(partition);
          // A retry with other rows starts over. That succeeds if the other writers run again too.
          if (entry == null || !entry.claims.getOrDefault(writer, claim).equals(claim)) {
            entry = new Entry(writer);
            entries.put(partition, entry);
          }
          if (entry.session == null) {
            entry.session = opened.get(partition);
          }
          if (entry.session != null) {
            entry.claims.put(writer, claim);
            answer.joined().put(partition, entry.session);
          } else if (entry.opener == writer) {
            answer.toOpen().add(partition);
          }
        });
    return answer;
  }

  /**
   * Closes the sessions of the rounds before a checkpoint to further writers, and returns the
   * claims on each. They are remembered until a call for another checkpoint, since a committer may
   * run again.
   */
  Map<String, Set<Long>> seal(String sink, long before) {
    Sealed earlier = sealed.get(sink);
    Map<String, Set<Long>> claims =
        earlier != null && earlier.before() == before ? earlier.claims() : new HashMap<>();
    sealed.put(sink, new Sealed(before, claims));
    for (Round round : List.copyOf(open.keySet())) {
      if (round.sink().equals(sink) && round.checkpoint() < before) {
        for (Entry entry : Objects.requireNonNull(open.remove(round)).values()) {
          if (entry.session != null) {
            claims.put(entry.session.id(), new HashSet<>(entry.claims.values()));
          }
        }
      }
    }
    return claims;
  }
}
