package io.maxcompute.connector.common.batch;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.McType;

/** A value that its column, or the type it is read as, cannot hold unchanged. */
public final class BadValueException extends MaxComputeException {
  private static final long serialVersionUID = 1L;
  static final int SHOWN_CHARACTERS = 80;

  private final String column;
  private final String reason;

  /**
   * @param column the column's name, followed by the path to a nested value
   * @param value the value as it should be shown; a long one is shortened
   */
  public BadValueException(String column, McType type, String value, String reason) {
    super("Bad value %s in column %s (%s): %s.".formatted(shorten(value), column, type, reason));
    this.column = column;
    this.reason = reason;
    permanent();
  }

  /** The column's name, followed by the path to a nested value, as in {@code tags.element}. */
  public String column() {
    return column;
  }

  /** The rule that the value breaks. */
  public String reason() {
    return reason;
  }

  private static String shorten(String value) {
    StringBuilder shown = new StringBuilder();
    value
        .codePoints()
        .limit(SHOWN_CHARACTERS)
        .map(c -> Character.isISOControl(c) ? 0xFFFD : c)
        .forEach(shown::appendCodePoint);
    if (shown.length() < value.length()) {
      shown.append(value.startsWith("'") ? "...'" : "...");
    }
    return shown.toString();
  }
}
