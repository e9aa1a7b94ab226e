package io.maxcompute.connector.emulator.data;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Collects rows into batches of ordinary size. */
public final class BatchBuilder {
  private final List<Field> fields;
  private final Consumer<Batch> sink;
  private List<Column> columns;
  private int rows;

  public BatchBuilder(List<Field> fields, Consumer<Batch> sink) {
    this.fields = fields;
    this.sink = sink;
    this.columns = Column.of(fields);
  }

  /** Turns rows of Java values into batches. */
  public static List<Batch> build(List<Field> fields, Iterable<? extends List<?>> rows) {
    List<Batch> batches = new ArrayList<>();
    BatchBuilder builder = new BatchBuilder(fields, batches::add);
    rows.forEach(builder::addRow);
    builder.flush();
    return batches;
  }

  public Column column(int index) {
    return columns.get(index);
  }

  public void addRow(List<?> values) {
    if (values.size() != fields.size()) {
      throw new BadValueException(
          "A row has " + values.size() + " values for " + fields.size() + " columns");
    }
    for (int i = 0; i < values.size(); i++) {
      try {
        Values.add(columns.get(i), values.get(i));
      } catch (BadValueException e) {
        throw e.in(fields.get(i));
      }
    }
    endRow();
  }

  /** Ends a row; columns that got no value hold NULL. */
  public void endRow() {
    rows++;
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).size() < rows) {
        columns.get(i).addNull();
      }
    }
    if (rows == Batch.MAX_ROWS
        || (rows % 16 == 0 && new Batch(columns, 0, rows).bytes() > Batch.MAX_BYTES)) {
      flush();
    }
  }

  public void flush() {
    if (rows > 0) {
      columns.forEach(Column::trim);
      sink.accept(new Batch(columns, 0, rows));
      columns = columns.stream().map(Column::emptyCopy).toList();
      rows = 0;
    }
  }
}
