package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UpsertStatus;
import io.maxcompute.connector.common.service.Upserts;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The commit of one upsert session. */
public final class UpsertCommit implements Session {
  private final Upserts calls;
  private final PendingUpsert pending;

  /** The latest status says which server takes the commit. */
  private @Nullable UpsertStatus status;

  public UpsertCommit(MaxCompute service, PendingUpsert pending) {
    calls = service.upserts();
    this.pending = pending;
  }

  @Override
  public SessionState state() {
    try {
      status = calls.status(pending);
      return SessionState.of(status.state());
    } catch (ServiceException e) {
      // A missing table or partition says nothing of the session.
      if (e.hasCode(Upserts.FORGOTTEN)) {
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
