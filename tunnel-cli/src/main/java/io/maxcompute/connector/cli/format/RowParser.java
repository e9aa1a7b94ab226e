package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the records of one file into rows. One thread uses it. */
public final class RowParser {
  /**
   * Turns a key's text, or NULL, into the value that is stored. It throws for one that cannot be.
   */
  public interface KeyCheck {
    String storedValue(Column key, @Nullable String text);
  }

  private final List<Column> columns;
  private final List<Column> keys;
  private final KeyCheck keyCheck;
  private final FileLayout file;
  private final int[] layout;
  private final RowRules rules;
  private final FieldEscaper escaper;
  private final ValueParser values;
  private final NonDataRows nonData;
  private final RoundedIds roundedIds;
  private final List<@Nullable String> keyValues;
  private final boolean blankIsRow;

  /**
   * The data columns that only the file's folders give, and the fields that repeat a folder's
   * value.
   */
  private final int[] folderColumns;

  private final int[] folderFields;

  /** The keys whose values come from each record. */
  private final int[] recordKeys;

  /** {@code keys} are the partition keys that the argument leaves open. */
  public RowParser(
      List<Column> columns,
      List<Column> keys,
      KeyCheck keyCheck,
      FileLayout file,
      ValueFormat format,
      RowRules rules,
      Notices notices) {
    this.columns = columns;
    this.keys = keys;
    this.keyCheck = keyCheck;
    this.file = file;
    this.rules = rules;
    layout = file.columns;
    escaper = new FieldEscaper(file.dialect);
    values = new ValueParser(file.dialect, format);
    boolean onlyText =
        Arrays.stream(layout)
            .allMatch(column -> column < 0 || ValueParser.isText(column(column).type()));
    nonData = new NonDataRows(file, rules, onlyText, notices);
    roundedIds = new RoundedIds(columns, format, notices);
    blankIsRow = layout.length == 1 && (file.dialect.nullMarker().length == 0 || onlyText);
    Map<Integer, @Nullable String> given = file.folderValues;
    keyValues = new ArrayList<>();
    IntStream.range(0, keys.size()).forEach(key -> keyValues.add(given.get(columns.size() + key)));
    recordKeys =
        IntStream.range(0, keys.size())
            .filter(key -> !given.containsKey(columns.size() + key))
            .toArray();
    folderFields =
        IntStream.range(0, layout.length)
            .filter(field -> given.containsKey(layout[field]))
            .toArray();
    folderColumns =
        IntStream.range(0, columns.size())
            .filter(
                column ->
                    given.containsKey(column)
                        && Arrays.stream(layout).noneMatch(other -> other == column))
            .toArray();
  }

  /**
   * Writes the reader's current record to the sink, or nothing of it.
   *
   * @param beyond what follows the part of the file that the reader covers
   * @return false for a line that is no data
   * @throws BadInputException for a bad record
   */
  public boolean parse(RecordReader record, Following beyond, RowSink sink) throws IOException {
    Fields found = record.fields();
    // With one column, a blank line is how a NULL is written.
    if (found.isBlank() && !blankIsRow) {
      return false;
    }
    record.checkQuotes();
    if (file.escapeUnknown) {
      SparkEscapes.check(record);
    }
    if (file.padding != Padding.NONE) {
      found.drop(file.padding);
    }
    if (nonData.skips(record, beyond)) {
      return false;
    }
    if (found.count != layout.length && rules.strict()) {
      checkWidth(record);
    }
    int fields = Math.min(found.count, layout.length);
    checkFolderFields(record, fields);
    readKeys(record, fields);
    BatchBuilder row = sink.beginRow(keyValues);
    values.beginRow();
    int width = columns.size();
    int field = 0;
    try {
      for (; field < fields; field++) {
        int column = layout[field];
        if (column < 0 || column >= width) {
          checkUnnamed(record, field, column, row);
        } else if (found.spellsNullMarker(field) && meansNull(record, field, column, row)) {
          row.column(column).writeNull();
        } else if (file.numbers != null && LocalNumbers.appliesTo(columns.get(column).type())) {
          parseText(
              row.column(column), file.numbers.plain(row.column(column), field, found.text(field)));
        } else {
          byte[] text = found.select(field);
          roundedIds.check(record, column, text, found.valueStart, found.valueEnd);
          values.parse(row.column(column), text, found.valueStart, found.valueEnd);
        }
      }
      writeFolderColumns(record, row);
      sink.endRow();
    } catch (BadValueException e) {
      row.discardRow();
      throw record.bad(
          e.getMessage()
              + (field < fields
                  ? " It is field "
                      + (field + 1)
                      + "."
                      + Hints.forValue(record, field, columns.get(layout[field]).type())
                  : ""));
    }
    return true;
  }

  private Column column(int index) {
    return index < columns.size() ? columns.get(index) : keys.get(index - columns.size());
  }

  private void parseText(ColumnWriter column, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    values.parse(column, bytes, 0, bytes.length);
  }

  private void writeFolderColumns(RecordReader record, BatchBuilder row) {
    try {
      for (int column : folderColumns) {
        String value = file.folderValues.get(column);
        if (value != null) {
          parseText(row.column(column), value);
        }
      }
    } catch (BadValueException e) {
      row.discardRow();
      throw BadInputException.beyondOneRecord(
          record.name() + ": " + e.getMessage() + " It comes from the name of a folder.");
    }
  }

  private void checkFolderFields(RecordReader record, int fields) {
    for (int field : folderFields) {
      Column column = column(layout[field]);
      String given = file.folderValues.get(layout[field]);
      if (field >= fields || !agrees(record, field, given)) {
        throw record.bad(
            "column %s of %s is not %s, as its folder says. Mend the record, or upload the file by itself."
                .formatted(
                    column.name(), record.show(), given == null ? "NULL" : "'" + given + "'"));
      }
    }
  }

  private boolean agrees(RecordReader record, int field, @Nullable String folderValue) {
    Fields fields = record.fields();
    if (folderValue == null) {
      return fields.spellsNullMarker(field);
    }
    Column column = column(layout[field]);
    String text = fields.text(field);
    if (layout[field] >= columns.size() && (text.isEmpty() || keyText(fields, field) == null)) {
      text = storedValue(record, column, null);
    }
    return PartitionValues.same(column, folderValue, text);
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
          "field %s of %s has no name in the header. Name it, or leave it out with --skip-extra-columns true."
              .formatted(field + 1, record.show()));
    }
  }

  private void checkWidth(RecordReader record) {
    int found = record.fields().count;
    if (found < layout.length
        && Arrays.stream(layout, found, layout.length)
            .allMatch(
                column -> column == Header.UNNAMED || isGeneratedKey(column - columns.size()))) {
      return;
    }
    String hint = Hints.forSeparator(record);
    if (hint.isEmpty()
        && recordKeys.length > 0
        && !isGeneratedKey(0)
        && found == layout.length - recordKeys.length) {
      hint =
          " The table is partitioned: name the partition, as in table/%s=value, or end each record with its values of %s."
              .formatted(
                  keys.get(recordKeys[0]).name(),
                  Arrays.stream(recordKeys).mapToObj(key -> keys.get(key).name()).toList());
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

  private void readKeys(RecordReader record, int fields) {
    for (int key : recordKeys) {
      String value = null;
      for (int field = 0; field < fields; field++) {
        value = layout[field] == columns.size() + key ? keyText(record.fields(), field) : value;
      }
      if (isGeneratedKey(key)) {
        // The writer derives the value, and refuses one that differs.
        keyValues.set(key, value == null || value.isEmpty() ? null : value);
      } else if (value == null || value.isEmpty() || !value.equals(keyValues.get(key))) {
        keyValues.set(key, storedValue(record, keys.get(key), value));
      }
    }
  }

  private static @Nullable String keyText(Fields fields, int field) {
    return fields.isQuoted(field) || !fields.spellsNullMarker(field) ? fields.text(field) : null;
  }

  private String storedValue(RecordReader record, Column key, @Nullable String text) {
    try {
      return keyCheck.storedValue(key, text);
    } catch (MaxComputeException e) {
      throw record.bad(e.getMessage() + ".");
    }
  }

  private boolean isGeneratedKey(int key) {
    return key >= 0 && key < keys.size() && keys.get(key).generateExpression() != null;
  }
}
