package io.maxcompute.connector.common.checkpoint;

import io.maxcompute.connector.common.commit.Commit;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.Session;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.SessionsAtRisk;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.upsert.PendingUpsert;
import io.maxcompute.connector.common.upsert.UpsertCommitter;
import io.maxcompute.connector.common.upsert.UpsertSession;
import io.maxcompute.connector.common.write.PendingSession;
import io.maxcompute.connector.common.write.UploadCommit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Commits the sessions of a completed checkpoint, any of which an earlier run may have committed.
 */
public final class CheckpointCommitter {
  private final MaxCompute service;

  public CheckpointCommitter(MaxCompute service) {
    this.service = service;
  }

  /**
   * Commits every session that can be. Those that have expired or are forgotten then stop the job
   * in one permanent failure, unless {@code sink.unknown-session=skip}.
   *
   * @param upserts in the order of their flushes
   */
  public void commit(List<PendingSession> uploads, List<PendingUpsert> upserts) {
    SessionsAtRisk atRisk = new SessionsAtRisk(service.settings());
    commitUploads(uploads, atRisk);
    commitUpserts(upserts, atRisk);
    atRisk.report();
  }

  /** Commits to one partition would conflict, so only different partitions go at once. */
  private void commitUploads(List<PendingSession> uploads, SessionsAtRisk atRisk) {
    Map<TablePartition, List<PendingSession>> byPartition =
        uploads.stream()
            .collect(
                Collectors.groupingBy(
                    each -> each.session().target(), LinkedHashMap::new, Collectors.toList()));
    Threads.callEach(
        List.copyOf(byPartition.values()),
        group -> {
          for (PendingSession pending : group) {
            UploadCommit commit = new UploadCommit(service, pending);
            if (commit.knownState().hasEndedOtherwise()) {
              atRisk.add(commit, commit.knownState());
            } else {
              commit.commit(Sent.MAYBE);
            }
          }
          return true;
        });
  }

  private void commitUpserts(List<PendingUpsert> upserts, SessionsAtRisk atRisk) {
    try (UpsertCommitter waiting = new UpsertCommitter(service)) {
      waiting.keepAlive(upserts);
      for (PendingUpsert pending : upserts) {
        Session session = new UpsertSession(service, pending);
        SessionState state = session.state();
        if (state.hasEndedOtherwise()) {
          atRisk.add(session, state);
        } else {
          Commit.run(session, Sent.MAYBE, state, service.http().backoff());
        }
      }
    }
  }
}
