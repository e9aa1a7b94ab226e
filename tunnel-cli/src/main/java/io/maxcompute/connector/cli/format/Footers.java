package io.maxcompute.connector.cli.format;

import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises the totals and the footnotes that a spreadsheet has below its data. */
public final class Footers {
  static final Pattern TOTALS = Pattern.compile("(?i)\\s*((grand |sub)?totals?|sum|合计|总计):?\\s*");

  private static final Pattern NOTE_MARK =
      Pattern.compile(
          "(?i)\\s*([*†‡※©]+\\s*\\p{L}|[(\\[]\\d[)\\]]\\s*\\p{L}|((foot)?notes?|(data )?sources?|[备附]?注|说明|(数据|资料)?来源) ?\\d?[:：])");
  private static final Pattern SENTENCE = Pattern.compile("\\s*(\\S++\\s++){3}\\S|[^。]*+。");

  private final int width;
  private final boolean seeksFootnotes;
  private final @Nullable RecurringHeader header;

  public Footers(FileLayout file, RowRules rules) {
    width = file.columns.length;
    seeksFootnotes = rules.footnotes() != Skip.NO;
    header = rules.headers() == Skip.NO ? null : file.header;
  }

  /** Whether a record's first value is a word such as "Total". */
  static boolean looksLikeTotals(Fields fields) {
    int field = fields.firstWithText();
    return field >= 0 && fields.mayBeTotals(field) && TOTALS.matcher(fields.text(field)).matches();
  }

  /**
   * Whether a record has text only in its first field, and that text reads like a note. Rows of two
   * columns often lack their second value, so there a sentence is not enough.
   *
   * @param width the number of fields in the file's rows
   */
  static boolean looksLikeFootnote(Fields fields, int width) {
    if (width < 2 || !fields.onlyFirstHasText()) {
      return false;
    }
    String text = fields.text(0);
    return NOTE_MARK.matcher(text).lookingAt() || (width > 2 && SENTENCE.matcher(text).lookingAt());
  }

  /** What follows the reader's current record. The reader stays at that record. */
  public Following after(RecordReader record) throws IOException {
    return record.lookAhead(this::classify);
  }

  boolean isFootnote(Fields fields) {
    return seeksFootnotes && looksLikeFootnote(fields, width);
  }

  private @Nullable Following classify(Fields fields) {
    if (fields.firstWithText() < 0 || isFootnote(fields)) {
      return null;
    }
    return header == null || header.match(fields) == RecurringHeader.Match.NONE
        ? Following.DATA
        : Following.HEADER;
  }
}
