package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.Commit;
import io.maxcompute.connector.common.commit.CommitErrors;
import io.maxcompute.connector.common.commit.CommitLog;
import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.Session;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UpsertCommit;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Commits upsert sessions, in any JVM, given only their ids. Sessions of one partition must be
 * committed in the order of their flushes. Committing one again changes nothing.
 */
public final class UpsertCommitter implements AutoCloseable {
  private final MaxCompute service;

  private final KeepAlive keepAlive;

  public UpsertCommitter(MaxCompute service) {
    this.service = service;

    keepAlive = new KeepAlive(service, KeepAlive.INTERVAL);
  }

  /**
   * Commits a batch job's or micro-batch's sessions one by one, then adds its done markers.
   *
   * @throws OutcomeUnknownException if the first session's fate is unknown
   * @throws PublishedException if it failed after some were published. After any other failure,
   *     none was.
   */
  public void commit(UpsertSpec spec, List<PendingUpsert> sessions) {
    commit(spec, sessions, Sent.NOTHING);
  }

  /** As {@link #commit}, for sessions that an earlier run may have begun to commit. */
  public void commitAgain(UpsertSpec spec, List<PendingUpsert> sessions) {
    commit(spec, sessions, Sent.MAYBE);
  }

  private void commit(UpsertSpec spec, List<PendingUpsert> sessions, Sent earlier) {
    CommitErrors.reportOutcome(spec.table().id(), () -> publish(spec, sessions, earlier));
  }

  void publish(UpsertSpec spec, List<PendingUpsert> pending, Sent earlier) {
    CommitLog log = new CommitLog();
    pending.forEach(keepAlive::add);
    List<Session> sessions =
        pending.stream().<Session>map(each -> new UpsertCommit(service, each)).toList();
    List<SessionState> states =
        CommitErrors.readState(
            spec.table().id(), earlier, () -> Threads.callEach(sessions, Session::state));
    if (!sessions.isEmpty() && SessionState.ofAll(states) == SessionState.OPEN) {
      spec.write().checkSchema(service);
    }
    CommitErrors.commitInTurn(
        spec.table().id(),
        partitions(pending),
        i -> Commit.run(sessions.get(i), earlier, states.get(i), service.backoff()));
    log.committed(List.of(), pending);
    Set<PartitionSpec> written = new HashSet<>(partitions(pending));
    if (written.isEmpty() && spec.write().dynamicColumns().isEmpty()) {
      written.add(spec.write().fixed());
    }
    DoneMarkers.add(service, spec.write(), written);
  }

  /** Discards the sessions that are still open, and never throws. Not for checkpointed ones. */
  public void abort(List<PendingUpsert> sessions) {
    sessions.forEach(keepAlive::remove);
    abort(service, sessions);
  }

  static void abort(MaxCompute service, List<PendingUpsert> sessions) {
    service.cleanUp(
        "abort an upsert session, which stays invisible and expires",
        brief -> sessions.forEach(brief.upserts()::abort));
  }

  /** Stops keeping sessions alive. Commits and aborts nothing. */
  @Override
  public void close() {
    keepAlive.close();
  }

  private static List<PartitionSpec> partitions(List<PendingUpsert> sessions) {
    return sessions.stream().map(session -> session.target().partition()).toList();
  }
}
