package io.maxcompute.connector.common.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs a commit against every way in which a model of the service can behave, up to a number of
 * calls.
 *
 * <p>The model takes one thing on trust: a commit that the service has accepted is finished before
 * the session is forgotten.
 */
class CommitTest extends OnEmulator {
  private static final int MOST_CALLS = 5;

  private enum Reply {
    THROTTLED,
    DENIED,
    SERVER_ERROR,
    LOST,
    CONFLICT,
    NOT_FOUND,
    SLOT_MOVED
  }

  private enum Verdict {
    PUBLISHED,
    NOT_PUBLISHED,
    UNKNOWN
  }

  /** Real failures, since only the transport can make them. */
  private final Map<Reply, ServiceException> failures = new EnumMap<>(Reply.class);

  @BeforeEach
  void collectFailures() {
    UploadSession session =
        connect()
            .uploads()
            .open(TablePartition.of(new TableId("demo", null, "t")), false)
            .session();
    Map.of(
            Reply.THROTTLED,
            Fault.error(429, "FlowExceeded"),
            Reply.DENIED,
            Fault.error(403, "NoPermission"),
            Reply.SERVER_ERROR,
            Fault.error(500, "InternalServerError"),
            Reply.LOST,
            Fault.drop(),
            Reply.CONFLICT,
            Fault.error(409, "StatusConflict"),
            Reply.NOT_FOUND,
            Fault.error(404, "UpsertSessionNotFound"),
            Reply.SLOT_MOVED,
            Fault.slotMoved("127.0.0.1:1"))
        .forEach(
            (reply, fault) -> {
              on(Operation.COMMIT_UPLOAD).once().inject(fault);
              failures.put(
                  reply,
                  Assertions.catchThrowableOfType(
                      ServiceException.class, () -> connect().uploads().requestCommit(session)));
            });
  }

  @ParameterizedTest
  @CsvSource({"false, NOTHING", "false, MAYBE", "true, NOTHING", "true, MAYBE"})
  void everyVerdictIsTrueOfTheService(boolean upsert, Sent earlier) {
    Choices choices = new Choices();
    Set<Verdict> seen = EnumSet.noneOf(Verdict.class);
    do {
      Model service = new Model(choices, upsert, earlier);
      Verdict verdict = commit(service, earlier);
      seen.add(verdict);
      boolean isTrue =
          switch (verdict) {
            case PUBLISHED -> service.publications == 1;
            case NOT_PUBLISHED -> service.publications == 0 && !service.mayStillPublish();
            case UNKNOWN -> service.gaveCauseForDoubt;
          };
      if (!isTrue) {
        Assertions.fail("%s after %s", verdict, service.history);
      }
    } while (choices.next());

    assertThat(seen).containsExactlyInAnyOrder(Verdict.values());
  }

  private static Verdict commit(Model service, Sent earlier) {
    try {
      new Commit(service, earlier, service::pause).run(service.shown);
      return Verdict.PUBLISHED;
    } catch (OutcomeUnknownException e) {
      return Verdict.UNKNOWN;
    } catch (MaxComputeException e) {
      return Verdict.NOT_PUBLISHED;
    }
  }

  /** Walks through every sequence of choices, one for each run. */
  private static final class Choices {
    private final List<int[]> path = new ArrayList<>();
    private int depth;

    int among(int count) {
      if (depth == path.size()) {
        path.add(new int[] {0, count});
      }
      return path.get(depth++)[0];
    }

    boolean next() {
      depth = 0;
      for (int last = path.size() - 1; last >= 0; last--) {
        if (++path.get(last)[0] < path.get(last)[1]) {
          return true;
        }
        path.remove(last);
      }
      return false;
    }
  }

  private final class Model implements Session {
    private final Choices choices;
    private final boolean upsert;
    private final List<Object> history = new ArrayList<>();
    private SessionState shown = SessionState.OPEN;
    private int publications;
    private int calls;
    private boolean requestInFlight;
    private boolean gaveCauseForDoubt;

    Model(Choices choices, boolean upsert, Sent earlier) {
      this.choices = choices;
      this.upsert = upsert;
      gaveCauseForDoubt = earlier == Sent.MAYBE;
      if (earlier == Sent.MAYBE && choices.among(2) == 1) {
        accept();
      }
      passTime();
    }

    @Override
    public SessionState state() {
      passTime();
      if (++calls > MOST_CALLS || choices.among(2) == 1) {
        throw failure(Reply.LOST);
      }
      history.add(shown);
      return shown;
    }

    @Override
    public Optional<SessionState> requestCommit() {
      passTime();
      calls++;
      history.add("commit");
      int choice = choices.among(8);
      if (choice < 3) {
        throw failure(List.of(Reply.THROTTLED, Reply.DENIED, Reply.SLOT_MOVED).get(choice));
      }
      gaveCauseForDoubt = true;
      if (choice < 7) {
        // The request fails with or without an answer, before or after it takes effect.
        Reply reply = choice < 5 ? Reply.SERVER_ERROR : Reply.LOST;
        if (choice % 2 == 0) {
          accept();
        } else {
          requestInFlight |= reply == Reply.LOST;
        }
        throw failure(reply);
      }
      if (shown.hasEndedOtherwise() || (!upsert && shown != SessionState.OPEN)) {
        throw failure(shown == SessionState.FORGOTTEN ? Reply.NOT_FOUND : Reply.CONFLICT);
      }
      accept();
      return upsert ? Optional.of(shown) : Optional.empty();
    }

    @Override
    public boolean isUpsert() {
      return upsert;
    }

    void pause(ServiceException failure) {
      if (calls >= MOST_CALLS || choices.among(2) == 1) {
        throw new MaxComputeException("out of patience, or cancelled", failure);
      }
    }

    boolean mayStillPublish() {
      return shown == SessionState.COMMITTING || (shown == SessionState.OPEN && requestInFlight);
    }

    private void accept() {
      shown = shown == SessionState.OPEN ? SessionState.COMMITTING : shown;
    }

    /** Between two calls, any number of things can happen to the session. */
    private void passTime() {
      if (shown == SessionState.OPEN && requestInFlight && choices.among(2) == 1) {
        accept();
      }
      if (shown == SessionState.OPEN) {
        shown =
            List.of(shown, SessionState.ABORTED, SessionState.EXPIRED, SessionState.FORGOTTEN)
                .get(choices.among(4));
      } else if (shown == SessionState.COMMITTING) {
        int choice = choices.among(5);
        publications += choice == 1 || choice == 2 ? 1 : 0;
        shown =
            List.of(
                    shown,
                    SessionState.COMMITTED,
                    SessionState.BROKEN,
                    SessionState.BROKEN,
                    SessionState.ABORTED)
                .get(choice);
      }
      if (shown == SessionState.COMMITTED) {
        shown = List.of(shown, SessionState.EXPIRED, SessionState.FORGOTTEN).get(choices.among(3));
      }
    }

    private ServiceException failure(Reply reply) {
      history.add(reply);
      return failures.get(reply);
    }
  }
}
