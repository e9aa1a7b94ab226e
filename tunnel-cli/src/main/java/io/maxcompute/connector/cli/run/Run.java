package io.maxcompute.connector.cli.run;

import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;

/**
 * One run of a session.
 *
 * @param attempt zero for the first
 * @param force whether the user allows starting over
 */
public record Run(
    Host host,
    MaxCompute service,
    Session session,
    Reporter reporter,
    long attempt,
    boolean force) {
  /** The same run under other settings. */
  public Run with(Settings settings) {
    return new Run(
        host, MaxCompute.connect(settings, host.cancelled()), session, reporter, attempt, force);
  }

  /** Long local work calls this now and then. */
  public void checkCancelled() {
    if (host.cancelled().getAsBoolean()) {
      throw new MaxComputeException("The transfer was cancelled.");
    }
  }
}
