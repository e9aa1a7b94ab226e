package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns records into rows. One thread uses it. */
public final class RowParser {
  /** What became of a record. */
  public enum Outcome {
    ROW,
    /** A row from a record of nothing but separators. */
    EMPTY_ROW,
    BLANK
  }

  private static final Pattern NULL_WORD =
      Pattern.compile("(?i)\\s*(null|none|nil|n/?a|#n/a|nan|nat|\\\\N|-+|\\?)\\s*");
  private static final Pattern TOTALS =
      Pattern.compile("(?i)\\s*((grand |sub)?totals?|sum|合计|总计):?\\s*");

  private final List<Column> columns;
  private final List<Column> keys;
  private final RowRules rules;
  private final FieldEscaper escaper;
  private final ValueParser values;
  private final List<@Nullable String> keyValues;
  private final boolean blankIsRow;

  /** {@code keys} are the partition keys whose values follow the data columns in each record. */
  public RowParser(
      List<Column> columns,
      List<Column> keys,
      Dialect dialect,
      ValueFormat format,
      RowRules rules) {
    this.columns = columns;
    this.keys = keys;
    this.rules = rules;
    escaper = new FieldEscaper(dialect);
    values = new ValueParser(dialect, format);
    keyValues = new ArrayList<>(Collections.nCopies(keys.size(), ""));
    blankIsRow = dialect.nullMarker().length == 0 || ValueParser.isText(columns.get(0).type());
  }

  /**
   * Writes the reader's current record to the sink, or nothing of it.
   *
   * @param layout each field's column, from {@link Header}
   * @throws BadInputException for a bad record
   */
  public Outcome parse(RecordReader record, int[] layout, RowSink sink) {
    Fields found = record.fields();
    // With one column, a blank line is how a NULL is written.
    if (found.isBlank() && (layout.length > 1 || !blankIsRow)) {
      return Outcome.BLANK;
    }
    record.checkQuotes();
    if (rules.skipsSpaces()) {
      found.dropLeadingSpaces();
    }
    boolean empty = found.areEmpty();
    if (empty && rules.skipsEmpty()) {
      return Outcome.BLANK;
    }
    if (found.count != layout.length && rules.strict()) {
      checkWidth(record, layout);
    }
    int fields = Math.min(found.count, layout.length);
    if (!keys.isEmpty()) {
      readKeys(record, layout, fields);
    }
    BatchBuilder row = sink.beginRow(keyValues);
    int width = columns.size();

    int field = 0;
    try {
      for (; field < fields; field++) {
        int column = layout[field];
        if (column < 0 || column >= width) {
          checkUnnamed(record, field, column, row);
        } else if (found.spellsNullMarker(field) && meansNull(record, field, column, row)) {
          row.column(column).writeNull();
        } else {

          byte[] text = found.select(field);
          values.parse(row.column(column), text, found.valueStart, found.valueEnd);
        }
      }
      sink.endRow();
    } catch (BadValueException e) {
      row.discardRow();
      throw record.bad(
          e.getMessage()
              + (field < fields
                  ? " It is field " + (field + 1) + "." + hint(record, field, layout[field])
                  : ""));
    }
    return empty ? Outcome.EMPTY_ROW : Outcome.ROW;
  }

  /** A notice for a record that fits the table but starts as a spreadsheet's totals do. */
  public static Optional<String> totalsNotice(RecordReader record) {
    return TOTALS.matcher(record.fields().text(0)).matches()
        ? Optional.of(
            "%s: %s looks like a row of totals, and counts as a row. Remove it from the file if it is not data."
                .formatted(record.place(), record.show()))
        : Optional.empty();
  }

  private boolean meansNull(RecordReader record, int field, int column, BatchBuilder row) {
    QuotedMarker meaning = rules.quotedMarker();
    if (!record.fields().isQuoted(field) || meaning == QuotedMarker.NULL) {
      return true;
    }
    if (meaning == QuotedMarker.TEXT
        || !values.readsMarkerAsValue(columns.get(column).type())
        || !record.fields().areAllQuotedWithoutNeed(escaper)) {
      return false;
    }
    if (meaning == QuotedMarker.NULL_IF_ALL_QUOTED) {
      return true;
    }
    row.discardRow();
    throw record.bad(
        "every field is quoted, so '%s' in column %s may be NULL or a value. Give --quoted-null true for NULL, or --quoted-null false for the value."
            .formatted(record.fields().text(field), columns.get(column).name()));
  }

  private void checkUnnamed(RecordReader record, int field, int column, BatchBuilder row) {
    if (column == Header.UNNAMED && rules.strict() && !record.fields().text(field).isBlank()) {
      row.discardRow();
      throw record.bad(
          "field %s of %s has no name in the header. Name it, or drop it with -ss false."
              .formatted(field + 1, record.show()));
    }
  }

  private void checkWidth(RecordReader record, int[] layout) {
    int found = record.fields().count;
    if (found < layout.length
        && Arrays.stream(layout, found, layout.length)
            .allMatch(
                column -> column == Header.UNNAMED || isGeneratedKey(column - columns.size()))) {
      return;
    }
    String hint = Header.separatorHint(record);
    if (hint.isEmpty() && !keys.isEmpty() && !isGeneratedKey(0) && found == columns.size()) {
      hint =
          " The table is partitioned: name the partition, as in table/%s=value, or end each record with its values of %s."
              .formatted(keys.get(0).name(), Columns.names(keys));
    } else if (hint.isEmpty()) {
      hint =
          (record.line() == 1 && found < layout.length
                  ? " If this is a title, pass over it with --skip-lines."
                  : "")
              + (found > layout.length
                  ? " Quote a value that holds the separator, or drop further fields with -ss false."
                  : " To load NULL for missing fields, give -ss false.");
    }
    throw record.bad(
        "column mismatch: expected %s columns, found %s in %s.%s"
            .formatted(layout.length, found, record.show(), hint));
  }

  private void readKeys(RecordReader record, int[] layout, int fields) {
    for (int key = 0; key < keys.size(); key++) {
      String value = null;
      for (int field = 0; field < fields; field++) {
        value =
            layout[field] == columns.size() + key
                    && (record.fields().isQuoted(field) || !record.fields().spellsNullMarker(field))
                ? record.fields().text(field)
                : value;
      }
      if (isGeneratedKey(key)) {
        // The writer derives the value, and refuses one that differs.
        keyValues.set(key, value == null || value.isEmpty() ? null : value);
      } else if (value == null || value.isEmpty() || !value.equals(keyValues.get(key))) {
        try {
          keyValues.set(key, PartitionValues.checkWritable(keys.get(key), value));
        } catch (MaxComputeException e) {
          throw record.bad(e.getMessage() + ".");
        }
      }
    }
  }

  private boolean isGeneratedKey(int key) {
    return key >= 0 && key < keys.size() && keys.get(key).generateExpression() != null;
  }

  private String hint(RecordReader record, int field, int column) {
    String text = record.fields().text(field);
    if (ValueParser.isText(columns.get(column).type()) || text.isEmpty()) {
      return "";
    }
    if (NULL_WORD.matcher(text).matches()) {
      return " If it stands for NULL, give -ni '" + text.strip() + "'.";
    }
    if (record.fields().texts().stream().anyMatch(TOTALS.asMatchPredicate())) {
      return " The line looks like a row of totals: remove it, or discard it with -dbr true.";
    }
    if (record.line() == 1) {
      return " If this line is a header, give -h true; if it is a title, --skip-lines 1."
          + Header.separatorHint(record);
    }
    return record.line() == 2 && text.chars().noneMatch(Character::isDigit)
        ? " If this line belongs to the header, as a row of units does, remove it or discard it with -dbr true."
        : "";
  }
}
