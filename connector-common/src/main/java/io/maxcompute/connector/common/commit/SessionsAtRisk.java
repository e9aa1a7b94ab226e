package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sessions of a checkpoint that have ended without showing whether they were committed. Safe
 * from any thread.
 */
final class SessionsAtRisk {
  private static final Logger LOG = LoggerFactory.getLogger(SessionsAtRisk.class);

  private final Settings settings;
  private final List<String> sessions = new ArrayList<>();

  SessionsAtRisk(Settings settings) {
    this.settings = settings;
  }

  synchronized void add(Session session, SessionState state) {
    sessions.add(session + ": " + state.describe());
  }

  /**
   * Fails for good, naming all of them, unless there is none or {@code sink.unknown-session=skip}.
   */
  synchronized void report() {
    if (sessions.isEmpty()) {
      return;
    }
    String facts =
        ("the service cannot tell whether these sessions of the checkpoint were committed before they ended, so their rows may be missing from the table: %s."
                + " Sessions last 24 hours, and a committed upsert can be forgotten sooner.")
            .formatted(sessions.stream().sorted().collect(Collectors.joining("; ", "[", "]")));
    if (settings.get(Options.UNKNOWN_SESSION) == Options.OnLoss.FAIL) {
      throw new OutcomeUnknownException(
              "Cannot restore the write: "
                  + facts
                  + " Check the table, then restore with sink.unknown-session=skip. After a completed stop-with-savepoint everything was committed, and skipping is safe.",
              null)
          .permanent();
    }
    LOG.warn("Skipping sessions: {}", facts);
  }
}
