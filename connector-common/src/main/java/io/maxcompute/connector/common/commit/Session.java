package io.maxcompute.connector.common.commit;

import java.util.Optional;

/**
 * The calls that commit one upload or upsert session. Its {@code toString} names it in messages.
 */
public interface Session {
  /** Asks the service, with the usual retries. */
  SessionState state();

  /**
   * Called before each request to commit. It throws if the session must not be committed as it is.
   */
  default void verify() {}

  /** Asks once for a commit. Returns the state in the reply, where that can be trusted. */
  Optional<SessionState> requestCommit();

  /**
   * An upsert's commit is awaited by asking for it again, and the service may forget the session as
   * soon as it is committed.
   */
  boolean isUpsert();
}
