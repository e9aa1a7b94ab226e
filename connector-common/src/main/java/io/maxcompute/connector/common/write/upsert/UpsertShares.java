package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.TablePartition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The committer's check that a shared session holds the reported changes, and no others. */
public final class UpsertShares {
  private final List<UpsertShare> shares;

  /** For each session that the ledger knows, the claims on it. */
  private final Map<String, Set<Long>> claims = new HashMap<>();

  private UpsertShares(List<UpsertShare> shares, long before, UpsertLedger.Access ledger) {
    this.shares = shares;
    for (String sink :
        shares.stream().filter(UpsertShare::shared).map(UpsertShare::sink).distinct().toList()) {
      claims.putAll(ledger.call(each -> each.seal(sink, before)));
    }
  }

  /**
   * The sessions of a write that has ended. It has no copy of its rows, so a spoilt one fails it.
   */
  public static List<PendingUpsert> ofBatch(
      MaxCompute service, List<UpsertShare> shares, UpsertLedger.Access ledger) {
    UpsertShares all = new UpsertShares(shares, Long.MAX_VALUE, ledger);
    List<PendingUpsert> sessions = sessionsOf(shares);
    for (List<UpsertShare> ofPartition : all.groupedBy(share -> share.session().target())) {
      if (all.accountedFor(ofPartition).size() < sessionsOf(ofPartition).size()) {
        UpsertCommitter.abort(service, sessions);
        TablePartition target = ofPartition.get(0).session().target();
        throw new MaxComputeException(
                ("Cannot upsert into %s: a task sent rows and got other rows when it ran again, or the job's record of them is lost."
                        + " The first ones cannot be taken back. Run the job again.")
                    .formatted(target))
            .permanent();
      }
    }
    return sessions;
  }

  /**
   * The sessions of a checkpoint, in the order of their commits. Where the writers' changes are not
   * alone in one session, {@code changes} will send its copy of them.
   */
  public static List<PendingUpsert> ofCheckpoint(
      MaxCompute service,
      List<UpsertShare> shares,
      long checkpoint,
      UpsertLedger.Access ledger,
      KeptChanges changes) {
    UpsertShares all =
        new UpsertShares(
            shares.stream().sorted(Comparator.comparingLong(UpsertShare::checkpoint)).toList(),
            checkpoint,
            ledger);
    List<PendingUpsert> sessions = new ArrayList<>();
    // A checkpoint that was given up leaves its round to the next one.
    for (List<UpsertShare> round :
        all.groupedBy(share -> List.of(share.checkpoint(), share.session().target()))) {
      List<PendingUpsert> used = sessionsOf(round);
      List<PendingUpsert> accountedFor = all.accountedFor(round);
      PendingUpsert session = used.get(0);
      if (used.size() > 1 || accountedFor.isEmpty()) {
        // The others stay open, since a writer may still be sending to them.
        UpsertCommitter.abort(service, accountedFor);
        session = KeptChanges.unsent(used);
      }
      changes.join(round.stream().map(UpsertShare::name).toList(), session);
      sessions.add(session);
    }
    return sessions;
  }

  /** Those sessions of these shares on which the ledger has no other claim. */
  private List<PendingUpsert> accountedFor(List<UpsertShare> reported) {
    Set<Long> known = reported.stream().map(UpsertShare::claim).collect(Collectors.toSet());
    return sessionsOf(
        reported.stream()
            .filter(
                share -> {
                  Set<Long> made = claims.get(share.session().id());
                  return !share.shared() || (made != null && known.containsAll(made));
                })
            .toList());
  }

  private Collection<List<UpsertShare>> groupedBy(Function<UpsertShare, Object> key) {
    return shares.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private static List<PendingUpsert> sessionsOf(List<UpsertShare> shares) {
    return PendingUpsert.merge(shares.stream().map(UpsertShare::session).toList());
  }
}
