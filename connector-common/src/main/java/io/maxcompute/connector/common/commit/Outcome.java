package io.maxcompute.connector.common.commit;

/** What follows from the requests sent so far and the state that the service shows. */
enum Outcome {
  PENDING,
  PUBLISHED,
  NOT_PUBLISHED,
  UNKNOWN;

  /**
   * @param forgetsCommitted whether the service may forget this kind of session as soon as it is
   *     committed
   */
  static Outcome of(Sent sent, SessionState state, boolean forgetsCommitted) {
    return switch (state) {
      case OPEN, COMMITTING -> PENDING;
      case COMMITTED -> PUBLISHED;
      case ABORTED -> NOT_PUBLISHED;
      case BROKEN -> UNKNOWN;
      case EXPIRED -> onGivingUp(sent);
      case FORGOTTEN -> forgetsCommitted && sent == Sent.ACCEPTED ? PUBLISHED : onGivingUp(sent);
    };
  }

  /** The outcome when the service will say no more. */
  static Outcome onGivingUp(Sent sent) {
    return sent == Sent.NOTHING ? NOT_PUBLISHED : UNKNOWN;
  }
}
