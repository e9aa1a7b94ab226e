package io.maxcompute.connector.it.twins;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a statement ended.
 *
 * @param detail the refusal's name, the error, or how the twins differ
 */
public record Outcome(Verdict verdict, String detail) {
  static final Outcome SAME = new Outcome(Verdict.SAME, "");
  private static final Pattern EXCEPTION = Pattern.compile("\\w+(Exception|Error)\\b");

  public enum Verdict {
    SAME,
    /** For a listed reason, and nothing changed. */
    REFUSED,
    /** Both twins failed, and nothing changed in MaxCompute. */
    REJECTED,
    OTHER_RESULT,
    OTHER_ROWS_STORED,
    ONLY_MAXCOMPUTE_FAILED,
    ONLY_OWN_FAILED,
    FAILED_WITH_A_CHANGE;

    public boolean isDifference() {
      return this != SAME && this != REFUSED && this != REJECTED;
    }
  }

  /** Whether both look like the same fault. Shrinking must not replace the fault with another. */
  boolean isLike(Outcome other) {
    return verdict == other.verdict && rootCause().equals(other.rootCause());
  }

  /** The class of the innermost exception, if there is one. */
  private String rootCause() {
    String last = detail.substring(Math.max(0, detail.lastIndexOf("Caused by: ")));
    Matcher name = EXCEPTION.matcher(last);
    return name.find() ? name.group() : "";
  }
}
