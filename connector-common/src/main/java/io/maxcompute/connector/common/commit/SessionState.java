package io.maxcompute.connector.common.commit;

import java.util.List;
import java.util.Locale;

/** What the service says about an upload or upsert session. */
public enum SessionState {
  OPEN,
  COMMITTING,
  COMMITTED,
  ABORTED,
  /** Over its lifetime. The service may say this of a committed session too. */
  EXPIRED,
  /** Failed inside the service, or in a state that is not documented. */
  BROKEN,
  /** The service does not know the session. */
  FORGOTTEN;

  /** The state that the service's word stands for. */
  public static SessionState of(String status) {
    return switch (status) {
      case "normal" -> OPEN;
      case "closing", "committing" -> COMMITTING;
      case "closed", "committed" -> COMMITTED;
      case "aborted", "canceled" -> ABORTED;
      case "expired" -> EXPIRED;
      default -> BROKEN;
    };
  }

  /**
   * The state of several sessions that are committed together. If any is past its commit, so is the
   * group. Otherwise, if any has ended, so has the group.
   */
  public static SessionState ofAll(List<SessionState> states) {
    if (states.stream().anyMatch(SessionState::isPastCommit)) {
      return states.stream().allMatch(COMMITTED::equals) ? COMMITTED : COMMITTING;
    }
    return states.stream().filter(SessionState::hasEndedOtherwise).findFirst().orElse(OPEN);
  }

  /** Whether the service has taken a commit of the session. */
  public boolean isPastCommit() {
    return this == COMMITTING || this == COMMITTED;
  }

  public boolean hasEndedOtherwise() {
    return this != OPEN && !isPastCommit();
  }

  /** The state as a clause for a message. */
  public String describe() {
    return this == FORGOTTEN
        ? "the service does not know it"
        : "its status is '" + name().toLowerCase(Locale.ROOT) + "'";
  }
}
