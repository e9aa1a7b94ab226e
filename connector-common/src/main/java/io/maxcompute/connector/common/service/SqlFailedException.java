package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A statement that the service accepted, and that failed or was stopped there. */
public final class SqlFailedException extends MaxComputeException {
  private static final long serialVersionUID = 1L;
  private static final Pattern ERROR_NUMBER = Pattern.compile("ODPS-(\\d{7})");

  private final boolean denied;
  private final boolean mayHaveWritten;

  private SqlFailedException(
      String action, Instance instance, String reason, boolean denied, boolean mayHaveWritten) {
    super("Cannot %s: %s (%s). %s".formatted(action, reason, instance, instance.logviewHint()));
    this.denied = denied;
    this.mayHaveWritten = mayHaveWritten;
  }

  private SqlFailedException(SqlFailedException failure, String advice) {
    super(failure.getMessage() + " " + advice);
    denied = failure.denied;
    mayHaveWritten = failure.mayHaveWritten;
  }

  SqlFailedException withAdvice(String advice) {
    return new SqlFailedException(this, advice);
  }

  static SqlFailedException failed(String action, Instance instance, String reason) {
    String text = reason.toLowerCase(Locale.ROOT);
    boolean denied =
        text.contains("odps-0130013")
            || text.contains("authorization")
            || text.contains("no privilege")
            || text.contains("access denied");
    // Only the first number counts, since the rest of the text may quote data or an inner error.
    // Numbers from 013 are the compiler's, and those from 04 the API's: both come before the run.
    Matcher number = ERROR_NUMBER.matcher(reason);
    boolean neverRan =
        number.find()
            ? number.group(1).startsWith("013") || (denied && number.group(1).startsWith("04"))
            : denied;
    return new SqlFailedException(action, instance, reason.strip(), denied, !neverRan);
  }

  static SqlFailedException stoppedInQueue(String action, Instance instance, Exception why) {
    SqlFailedException stopped =
        new SqlFailedException(
            action, instance, "its job was stopped before it began to run", false, false);
    stopped.addSuppressed(why);
    return stopped;
  }

  /** Whether it failed for want of a grant. */
  public boolean isDenied() {
    return denied;
  }

  /**
   * Whether the job can have begun to write. If so, an INSERT INTO on a table without transactions
   * can have left rows behind.
   */
  public boolean mayHaveWritten() {
    return mayHaveWritten;
  }
}
