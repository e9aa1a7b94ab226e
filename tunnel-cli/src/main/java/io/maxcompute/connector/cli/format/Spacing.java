package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.type.Column;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Notices files typed with a space after each separator, which would become part of their text. */
public final class Spacing {
  private static final int RECORDS_SEARCHED = 20;

  private Spacing() {}

  /**
   * Refuses such a file if its header shows the habit too. Without a header the spaces may well be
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
    try {
      while (spaced < RECORDS_SEARCHED && ahead.next()) {
        if (!ahead.fields().isBlank()) {
          if (!ahead.fields().areSpaced()) {
            return;
          }
          spaced++;
        }
      }
    } catch (BadInputException cutShort) {
      // The records before it are evidence enough, and the real reading reports a bad one.
    }
    if (spaced < 2) {
      return;
    }
    String separator = ahead.dialect().delimiter()[0] == '\t' ? "\\t" : ",";
    String advice =
        "a space follows every separator, and text keeps its spaces. Give -fd '"
            + separator
            + " ' to drop that one, or -fd '"
            + separator
            + "' to keep it.";
    if (hasHeader) {
      throw ahead.bad(advice);
    }
    notices.accept("In the first lines " + advice);
  }
}
