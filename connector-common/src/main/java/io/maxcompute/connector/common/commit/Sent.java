package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.http.ServiceException;

/** How far the requests to commit a session have got, from least to most. */
public enum Sent {
  /** None was sent, or the service refused each one. */
  NOTHING,
  /**
   * One failed in the service, or an earlier run may have sent one. That request has ended, so if
   * the session is still open, it had no effect.
   */
  MAYBE,
  /** One got no answer, and can still take effect at any time. */
  UNANSWERED,
  /** The service accepted one, or showed the session as committing. */
  ACCEPTED;

  Sent after(SessionState state) {
    if (state == SessionState.COMMITTING) {
      return ACCEPTED;
    }
    return state == SessionState.OPEN && this == MAYBE ? NOTHING : this;
  }

  Sent after(ServiceException failure) {
    Sent request;
    if (failure.mayHaveTakenEffect()) {
      request = failure.code().isEmpty() ? UNANSWERED : MAYBE;
    } else {
      // The service gives a conflict for a committed session and for an expired one alike.
      request = failure.hasCode("StatusConflict", "SessionStatusConflict") ? MAYBE : NOTHING;
    }
    return request.compareTo(this) > 0 ? request : this;
  }
}
