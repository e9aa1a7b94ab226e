package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Turns rows into records of UTF-8 text. One thread uses it. */
public final class RowPrinter {
  private static final int LONGEST_FOOTER = 64 * 1024;

  private final Dialect dialect;
  private final List<Column> columns;
  private final int[] batchIndexes;
  private final boolean[] mayNeedEscape;
  private final byte[][] partitionValues;
  private final ValuePrinter values;
  private final FieldEscaper escaper;
  private boolean printedEmptyRow;

  public RowPrinter(Projection projection, Dialect dialect, ValueFormat format) {
    this.dialect = dialect;
    columns = projection.output();
    batchIndexes = IntStream.range(0, columns.size()).map(projection::batchIndex).toArray();
    partitionValues = new byte[columns.size()][];
    values = new ValuePrinter(format);
    escaper = new FieldEscaper(dialect);
    mayNeedEscape = new boolean[columns.size()];
    for (int i = 0; i < mayNeedEscape.length; i++) {
      mayNeedEscape[i] =
          switch (columns.get(i).type().kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL, DATE ->
                !escaper.numbersAreSafe();
            case DATETIME, TIMESTAMP, TIMESTAMP_NTZ ->
                !escaper.numbersAreSafe() || format.pattern() != null;
            default -> true;
          };
    }
  }

  /** Sets the values of the partition columns for the rows to come. */
  public void partition(PartitionSpec partition) {
    for (int i = 0; i < batchIndexes.length; i++) {
      if (batchIndexes[i] < 0) {
        partitionValues[i] = partition.value(columns.get(i).name()).getBytes(UTF_8);
      }
    }
  }

  public void header(TextBuffer out) {
    for (int i = 0; i < batchIndexes.length; i++) {
      int start = out.size;
      out.add(columns.get(i).name());
      protect(i, start, out);
      endField(i, out);
    }
  }

  public void print(Batch batch, int row, TextBuffer out) {
    boolean empty = true;
    for (int i = 0; i < batchIndexes.length; i++) {
      int start = out.size;
      if (batchIndexes[i] < 0) {
        out.add(partitionValues[i]);
        protect(i, start, out);
      } else if (batch.column(batchIndexes[i]).isNull(row)) {
        out.add(dialect.nullMarker());
      } else {
        values.print(batch.column(batchIndexes[i]), row, out);
        if (mayNeedEscape[i]) {
          protect(i, start, out);
        }
      }
      empty = empty && isEmpty(out, start);
      endField(i, out);
    }
    printedEmptyRow |= empty;
  }

  /** Whether some row had no text in any field, so that it looks like a blank row. */
  public boolean printedEmptyRow() {
    return printedEmptyRow;
  }

  /** What to tell the user if an upload would not take this printed row as the last of a file. */
  public Optional<String> footerNotice(TextBuffer text, int from, int to) throws IOException {
    if (dialect.delimiter().length == 0
        || dialect.terminator().length == 0
        || to - from > LONGEST_FOOTER) {
      return Optional.empty();
    }
    RecordReader row =
        new RecordReader(new ByteArrayInputStream(text.bytes, from, to - from), dialect, "", 1);
    String notice =
        "A file may end in a row that looks like %s. To load it back, give 'upload' the flag %s false.";
    if (!row.next()) {
      return Optional.empty();
    } else if (Footers.looksLikeFootnote(row.fields(), columns.size())) {
      return Optional.of(notice.formatted("a footnote", "--skip-footnotes"));
    }
    return Footers.looksLikeTotals(row.fields())
        ? Optional.of(notice.formatted("totals", "--skip-totals"))
        : Optional.empty();
  }

  private boolean isEmpty(TextBuffer out, int start) {
    return out.size == start
        || (out.size == start + 2
            && dialect.style() == Dialect.Style.QUOTES
            && out.bytes[start] == dialect.quote());
  }

  private void protect(int index, int start, TextBuffer out) {
    String problem = escaper.protect(out, start, index == 0, index == batchIndexes.length - 1);
    if (problem != null) {
      Column column = columns.get(index);
      throw new BadValueException(
          column.name(), column.type(), ByteSearch.show(out.bytes, start, out.size), problem);
    }
  }

  private void endField(int index, TextBuffer out) {
    out.add(index == batchIndexes.length - 1 ? dialect.terminator() : dialect.delimiter());
  }
}
