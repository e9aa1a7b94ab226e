package io.maxcompute.connector.cli.format;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Passes over or refuses the records of one file that are probably not data. */
final class NonDataRows {
  private final Footers footers;
  private final RowRules rules;
  private final @Nullable RecurringHeader header;
  private final boolean headerFitsTypes;
  private final Notices notices;

  /** {@code headerFitsTypes} says whether the header could load as a row. */
  NonDataRows(FileLayout file, RowRules rules, boolean headerFitsTypes, Notices notices) {
    this.rules = rules;
    footers = new Footers(file, rules);
    header = rules.headers() == Skip.NO ? null : file.header;
    this.headerFitsTypes = headerFitsTypes;
    this.notices = notices;
  }

  /**
   * @param beyond what follows the part of the file that the reader covers
   * @throws BadInputException if only the user can tell
   */
  boolean skips(RecordReader record, Following beyond) throws IOException {
    if (record.fields().areEmpty()) {
      if (rules.empty() == Skip.UNSET) {
        throw record.bad(
            "the line holds no value, so it may be a blank row of a spreadsheet or a row of NULL. Give --skip-empty true to pass over such lines, or --skip-empty false to load them.");
      }
      return rules.empty() == Skip.YES;
    }
    if (header != null && skipsHeader(record, header.match(record.fields()))) {
      return true;
    }
    if (footers.isFootnote(record.fields())) {
      return endsData(record, beyond)
          && skipsFooter(record, rules.footnotes(), "a footnote", "--skip-footnotes");
    }
    return rules.totals() != Skip.NO
        && Footers.looksLikeTotals(record.fields())
        && endsData(record, beyond)
        && skipsFooter(record, rules.totals(), "a row of totals", "--skip-totals");
  }

  private boolean endsData(RecordReader record, Following beyond) throws IOException {
    Following next = footers.after(record);
    return (next == Following.END ? beyond : next) != Following.DATA;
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
    if (rules.headers() == Skip.UNSET && headerFitsTypes && !record.followsByteOrderMark()) {
      throw record.bad(
          record.show()
              + " repeats the header, but could be a row. Give --skip-headers true to pass over such lines, or --skip-headers false to load them.");
    }

    notices.add(record.place(), "passed over a repeat of the header.");
    return true;
  }

  private boolean skipsFooter(RecordReader record, Skip choice, String kind, String flag) {
    if (choice == Skip.UNSET) {
      throw record.bad(
          "%s looks like %s. Give %s true to pass over it, or %3$s false to load it."
              .formatted(record.show(), kind, flag));
    }
    notices.add(record.place(), "passed over " + kind + ".");
    return true;
  }
}
