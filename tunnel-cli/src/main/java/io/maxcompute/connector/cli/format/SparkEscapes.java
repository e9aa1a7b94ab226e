package io.maxcompute.connector.cli.format;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Spark puts a backslash before a quote or a backslash inside quotes, unless it is told to double
 * quotes. So the files that it has named may be in either dialect.
 */
final class SparkEscapes {
  private static final Pattern PART_FILE =
      Pattern.compile("part-\\d+-[-\\p{XDigit}]{36}(_\\d+)?[-.]c\\d+\\.csv(\\.gz)?$");

  private SparkEscapes() {}

  static boolean mayApply(Head head, Dialect dialect) {
    return dialect.style() == Dialect.Style.QUOTES && PART_FILE.matcher(head.name()).find();
  }

  /** Whether the file's start makes sense only with backslashes. */
  static boolean areShown(Head head, Dialect dialect, long linesAbove) throws IOException {
    return !readsEvenly(head, dialect, linesAbove)
        && readsEvenly(head, dialect.withBackslashes(), linesAbove);
  }

  /** Refuses a record that would have another value if Spark had escaped it. */
  static void check(RecordReader record) {
    Fields fields = record.fields();
    for (int field = 0; field < Math.min(fields.count, Fields.MAX_FIELDS); field++) {
      if (fields.isQuoted(field) && fields.text(field).contains("\\\\")) {
        throw record.bad(
            "two backslashes in field %s may stand for one, as Spark writes it by default. Give --escape '\\' for that, or --escape '\"' to keep both."
                .formatted(field + 1));
      }
    }
  }

  private static boolean readsEvenly(Head head, Dialect dialect, long linesAbove)
      throws IOException {
    RecordReader records = head.after(linesAbove, dialect);
    Set<Integer> widths = new HashSet<>();
    try {
      while (records.nextWithText() && (head.whole() || records.offset() < head.bytes().length)) {
        records.checkQuotes();
        widths.add(records.fields().count);
      }
    } catch (BadInputException e) {
      // The head may end inside quotes.
      if (head.whole() || records.hasStrayQuote()) {
        return false;
      }
    }
    return widths.size() <= 1;
  }
}
