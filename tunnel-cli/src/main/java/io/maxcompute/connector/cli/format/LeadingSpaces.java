package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.type.Column;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Notices files typed with a space after each separator, which would become part of their text. */
public final class LeadingSpaces {
  /** How many records are checked. All of them must have the spaces. */
  private static final int RECORDS_CHECKED = 2;

  private LeadingSpaces() {}

  /**
   * Refuses such a file if its header has the spaces too. Without a header the spaces may well be
   * data, so they only get a notice.
   *
   * @param ahead the start of the file
   */
  public static void check(
      RecordReader ahead, List<Column> columns, boolean hasHeader, Consumer<String> notices)
      throws IOException {
    if (columns.stream().noneMatch(column -> ValueParser.isText(column.type()))) {
      return;
    }
    int spaced = 0;
    String first = "";
    try {
      while (spaced < RECORDS_CHECKED && ahead.next()) {
        if (!ahead.fields().isBlank()) {
          if (!ahead.fields().areSpaced()) {
            return;
          }
          first = spaced == 0 ? ahead.place() : first;
          spaced++;
        }
      }
    } catch (BadInputException cutShort) {
      return;
    }
    if (spaced < RECORDS_CHECKED) {
      return;
    }
    String advice =
        "a space follows every separator, and text keeps its spaces. Give --skip-spaces true to drop them, or --skip-spaces false to keep them.";
    if (hasHeader) {
      throw new BadInputException(first + ": " + advice);
    }
    notices.accept(first + ": " + advice);
  }
}
