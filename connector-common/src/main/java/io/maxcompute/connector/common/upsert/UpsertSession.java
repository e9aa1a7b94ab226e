package io.maxcompute.connector.common.upsert;

import io.maxcompute.connector.common.commit.Session;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The calls that commit one upsert session. */
public final class UpsertSession implements Session {
  private final UpsertCalls calls;
  private final PendingUpsert pending;

  /** The latest status says which server takes the commit. */
  private @Nullable UpsertStatus status;

  public UpsertSession(MaxCompute service, PendingUpsert pending) {
    calls = new UpsertCalls(service.http());
    this.pending = pending;
  }

  @Override
  public SessionState state() {
    try {
      status = calls.status(pending);
      return SessionState.of(status.state());
    } catch (ServiceException e) {
      // A missing table or partition says nothing of the session.
      if (e.hasCode(UpsertCalls.FORGOTTEN)) {
        return SessionState.FORGOTTEN;
      }
      throw e;
    }
  }

  @Override
  public Optional<SessionState> requestCommit() {
    status = calls.requestCommit(pending, Objects.requireNonNull(status));
    return Optional.of(SessionState.of(status.state()));
  }

  @Override
  public boolean isUpsert() {
    return true;
  }

  @Override
  public String toString() {
    return pending.toString();
  }
}
