package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.Locale;

/** A statement that ran in the service and failed there. */
public final class SqlFailedException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  private final boolean denied;

  SqlFailedException(String action, Instance instance, String reason) {
    super(
        "Cannot "
            + action
            + ": "
            + reason.strip()
            + " ("
            + instance
            + "). "
            + SqlJobs.logviewHint(instance));
    String text = reason.toLowerCase(Locale.ROOT);
    denied =
        text.contains("odps-0130013")
            || text.contains("authorization")
            || text.contains("no privilege")
            || text.contains("access denied");
  }

  /** Whether it failed for want of a grant. */
  public boolean isDenied() {
    return denied;
  }
}
