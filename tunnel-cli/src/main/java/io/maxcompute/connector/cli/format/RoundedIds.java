package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.type.Column;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Notices text such as 3.91E+16, which is what a spreadsheet makes of a long id. The text is loaded
 * as it is, because it may be meant. One thread uses it.
 */
final class RoundedIds {
  /** Spreadsheets show a number with an exponent once it has 12 digits. */
  private static final Pattern ROUNDED =
      Pattern.compile("[1-9]([.,]\\d{1,14})?E\\+(1[1-9]|[2-9]\\d)");

  private static final int EXPONENT_LENGTH = "E+16".length();

  private final List<Column> columns;
  private final Notices notices;
  private final BitSet watched = new BitSet();

  RoundedIds(List<Column> columns, ValueFormat format, Notices notices) {
    this.columns = columns;
    this.notices = notices;
    for (int i = 0; i < columns.size(); i++) {
      watched.set(i, !format.exactExponents() && ValueParser.isText(columns.get(i).type()));
    }
  }

  /** This runs for every value, so two bytes rule out nearly all of them. */
  void check(RecordReader record, int column, byte[] text, int from, int to) {
    int exponent = to - EXPONENT_LENGTH;
    if (exponent > from
        && text[exponent + 1] == '+'
        && text[exponent] == 'E'
        && watched.get(column)) {
      report(record, column, new String(text, from, to - from, UTF_8));
    }
  }

  private void report(RecordReader record, int column, String value) {
    if (ROUNDED.matcher(value).matches()) {
      watched.clear(column);
      notices.add(
          "%s ('%s')".formatted(record.place(), value),
          "column %s holds what looks like a long id that a spreadsheet has rounded. It is loaded as it is. To keep all digits, format that column as text and export it again."
              .formatted(columns.get(column).name()));
    }
  }
}
