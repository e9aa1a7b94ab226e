package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionsAtRisk;
import io.maxcompute.connector.common.service.MaxCompute;

/** Commits upload sessions. */
public final class SessionCommitter {
  private final MaxCompute service;

  public SessionCommitter(MaxCompute service) {
    this.service = service;
  }

  public void commit(PendingSession pending) {
    new UploadCommit(service, pending).commit(Sent.NOTHING);
  }

  public void commitCheckpointed(PendingSession pending) {
    UploadCommit commit = new UploadCommit(service, pending);
    if (commit.knownState().hasEndedOtherwise()) {
      new SessionsAtRisk(service.settings()).add(commit, commit.knownState()).report();
    } else {
      commit.commit(Sent.MAYBE);
    }
  }
}
