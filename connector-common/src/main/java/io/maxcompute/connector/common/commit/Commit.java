package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.CancelledInQueueException;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.Upserts;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Drives one session to its outcome. Committing again is safe, because a session is published at
 * most once.
 */
public final class Commit {

  /** The pause between two calls. */
  interface Wait {
    /**
     * Throws when no further try is due.
     *
     * @param failure the refusal to back off from; null to poll work that is under way
     */
    void pause(@Nullable ServiceException failure);
  }

  private final Session session;
  private final Wait wait;
  private Sent sent;
  private @Nullable ServiceException lastFailure;

  Commit(Session session, Sent sent, Wait wait) {
    this.session = session;
    this.sent = sent;
    this.wait = wait;
  }

  /**
   * Returns once the session is published.
   *
   * @param earlier what was sent before this call
   * @param state what the service has just said of the session
   * @throws OutcomeUnknownException if it may be published. After any other failure, it is not.
   */
  public static void run(Session session, Sent earlier, SessionState state, Backoff backoff) {
    new Commit(
            session,
            earlier,
            failure -> {
              if (failure != null) {
                backoff.pause(failure);
              } else if (backoff.isOver()) {
                throw new MaxComputeException(
                    "The commit of %s has not finished within 'retry.timeout'.".formatted(session));
              } else {
                backoff.poll("commit " + session);
              }
            })
        .run(state);
  }

  void run(SessionState first) {
    SessionState state = observed(first);
    try {
      while (outcome(state) == Outcome.PENDING) {
        state =
            state == SessionState.OPEN || session.isUpsert()
                ? request()
                : observed(session.state());
        if (outcome(state) == Outcome.PENDING) {
          await(state);
        }
      }
    } catch (MaxComputeException e) {
      throw Outcome.onGivingUp(sent) == Outcome.UNKNOWN
          ? unknown(String.valueOf(e.getMessage()), e)
          : e;
    }
    if (outcome(state) == Outcome.PUBLISHED) {
      return;
    }
    String facts =
        "It has ended: "
            + state.describe()
            + "."
            + (lastFailure == null ? "" : " " + lastFailure.getMessage());
    throw outcome(state) == Outcome.UNKNOWN
        ? unknown(facts, lastFailure)
        : new MaxComputeException(
            "Cannot commit %s. %s A session lasts 24 hours, and ends with its table or partition. Run the job again."
                .formatted(session, facts),
            lastFailure);
  }

  private SessionState request() {
    session.verify();
    Optional<SessionState> replied = Optional.empty();
    Sent before = sent;
    try {
      // Set first, because the call may be cancelled while it waits for the reply.
      sent = before == Sent.ACCEPTED ? before : Sent.UNANSWERED;
      replied = session.requestCommit();
      sent = Sent.ACCEPTED;
      lastFailure = null;
    } catch (ServiceException e) {
      sent = before.after(e);
      lastFailure = e;
    } catch (CancelledInQueueException e) {
      sent = before;
      throw e;
    }
    return observed(replied.orElseGet(session::state));
  }

  private void await(SessionState state) {
    boolean refused =
        state == SessionState.OPEN
            && lastFailure != null
            && lastFailure.status() != Upserts.SLOT_MOVED;
    wait.pause(refused ? lastFailure : null);
  }

  private SessionState observed(SessionState state) {
    sent = sent.after(state);
    return state;
  }

  private Outcome outcome(SessionState state) {
    return Outcome.of(sent, state, session.isUpsert());
  }

  private OutcomeUnknownException unknown(String facts, @Nullable Throwable cause) {
    return new OutcomeUnknownException(
        "Cannot confirm the commit of %s: outcome unknown. Either all of its rows are published or none is; %s. %s"
            .formatted(
                session,
                session.isUpsert()
                    ? "making the same changes again is safe"
                    : "check the table before running the job again",
                facts),
        cause);
  }
}
