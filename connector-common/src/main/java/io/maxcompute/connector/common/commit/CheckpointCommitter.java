package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.TablePartition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Commits the sessions of a completed checkpoint, any of which an earlier run may have committed.
 */
public final class CheckpointCommitter {
  private final MaxCompute service;
  private final boolean maySkip;

  public CheckpointCommitter(MaxCompute service) {
    this(service, true);
  }

  /**
   * @param maySkip whether {@code sink.unknown-session} applies. It should only to the state that
   *     the user started a job from, or it would hide losses at later failovers
   */
  public CheckpointCommitter(MaxCompute service, boolean maySkip) {
    this.service = service;
    this.maySkip = maySkip;
  }

  /**
   * Commits every session that can be. Those that have expired or are forgotten then stop the job
   * in one permanent failure, unless {@code sink.unknown-session=skip}.
   *
   * @param upserts in the order of their flushes
   */
  public void commit(List<PendingSession> uploads, List<PendingUpsert> upserts) {
    CommitLog log = new CommitLog();
    SessionsAtRisk atRisk =
        new SessionsAtRisk(
            maySkip ? service.settings() : service.settings().without(Options.UNKNOWN_SESSION));
    log.committed(commitUploads(uploads, atRisk), commitUpserts(upserts, atRisk));
    atRisk.report();
  }

  /** Commits to one partition would conflict, so only different partitions go at once. */
  private List<PendingSession> commitUploads(List<PendingSession> uploads, SessionsAtRisk atRisk) {
    Map<TablePartition, List<PendingSession>> byPartition =
        uploads.stream()
            .collect(
                Collectors.groupingBy(
                    each -> each.session().target(), LinkedHashMap::new, Collectors.toList()));
    return Threads.callEach(List.copyOf(byPartition.values()), group -> commitInTurn(group, atRisk))
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<PendingSession> commitInTurn(List<PendingSession> uploads, SessionsAtRisk atRisk) {
    List<PendingSession> committed = new ArrayList<>();
    for (PendingSession pending : uploads) {
      UploadCommit commit = new UploadCommit(service, pending);
      if (commit.knownState().hasEndedOtherwise()) {
        atRisk.add(commit, commit.knownState());
      } else {
        commit.commit(Sent.MAYBE);
        committed.add(pending);
      }
    }
    return committed;
  }

  private List<PendingUpsert> commitUpserts(List<PendingUpsert> upserts, SessionsAtRisk atRisk) {
    List<PendingUpsert> committed = new ArrayList<>();
    try (KeepAlive waiting = new KeepAlive(service, KeepAlive.INTERVAL)) {
      upserts.forEach(waiting::add);
      for (PendingUpsert pending : upserts) {
        Session session = new UpsertCommit(service, pending);
        SessionState state = session.state();
        if (state.hasEndedOtherwise()) {
          atRisk.add(session, state);
        } else {
          Commit.run(session, Sent.MAYBE, state, service.backoff());
          committed.add(pending);
        }
      }
    }
    return committed;
  }
}
