package io.maxcompute.connector.cli.format;

import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Passes over or refuses the records of one file that are probably not data. */
final class DoubtfulRows {
  static final Pattern TOTALS = Pattern.compile("(?i)\\s*((grand |sub)?totals?|sum|合计|总计):?\\s*");

  private final RowRules rules;
  private final @Nullable RecurringHeader header;
  private final boolean headerFitsTypes;
  private final Notices notices;

  /** The place of the last record, if it was loaded although it starts as totals do. */
  private @Nullable String totalsAbove;

  /** {@code headerFitsTypes} says whether the header could load as a row. */
  DoubtfulRows(
      RowRules rules, @Nullable RecurringHeader header, boolean headerFitsTypes, Notices notices) {
    this.rules = rules;
    this.header = rules.headers() == Skip.NO ? null : header;
    this.headerFitsTypes = headerFitsTypes;
    this.notices = notices;
  }

  /** Whether a record starts as a spreadsheet's totals do. */
  static boolean startsAsTotals(Fields fields) {
    int field = fields.firstWithText();
    return field >= 0 && fields.mayBeTotals(field) && TOTALS.matcher(fields.text(field)).matches();
  }

  /**
   * @param endsFile whether no text follows what the reader covers
   * @throws BadInputException if only the user can tell
   */
  boolean skips(RecordReader record, boolean endsFile) throws IOException {
    if (record.fields().areEmpty()) {
      if (rules.empty() == Skip.UNSAID) {
        throw record.bad(
            "the line holds no value, so it may be a blank row of a spreadsheet or a row of NULL. Give --skip-empty true to pass over such lines, or --skip-empty false to load them.");
      }
      return rules.empty() == Skip.YES;
    }
    if (header != null && skipsHeader(record, header.match(record.fields()))) {
      return true;
    }
    if (rules.totals() == Skip.NO) {
      return false;
    }
    if (endsFile && record.isLastWithText()) {
      return skipsTotals(record);
    }
    totalsAbove = header != null && startsAsTotals(record.fields()) ? record.place() : null;
    return false;
  }

  private boolean skipsHeader(RecordReader record, RecurringHeader.Match match) {
    if (match == RecurringHeader.Match.NONE) {
      return false;
    }
    if (match == RecurringHeader.Match.REORDERED) {
      throw BadInputException.beyondOneRecord(
          "%s: %s is a header with other columns than the first, so the records below it would be misread. Upload the files as a folder instead of joining them, or give --skip-headers false if it is a row."
              .formatted(record.place(), record.show()));
    }
    if (rules.headers() == Skip.UNSAID && headerFitsTypes && !record.followsByteOrderMark()) {
      throw record.bad(
          record.show()
              + " repeats the header, but could be a row. Give --skip-headers true to pass over such lines, or --skip-headers false to load them.");
    }
    if (totalsAbove != null) {
      throw BadInputException.beyondOneRecord(
          totalsAbove
              + ": this looks like the totals of a file that was joined to the next. Upload the files as a folder with --skip-totals true, or give --skip-totals false to load it.");
    }
    notices.add(record.place(), "passed over a repeat of the header.");
    return true;
  }

  private boolean skipsTotals(RecordReader record) {
    if (!startsAsTotals(record.fields())) {
      return false;
    }
    if (rules.totals() == Skip.UNSAID) {
      throw record.bad(
          record.show()
              + " looks like a row of totals. Give --skip-totals true to pass over it, or --skip-totals false to load it.");
    }
    notices.add(record.place(), "passed over a row of totals.");
    return true;
  }
}
