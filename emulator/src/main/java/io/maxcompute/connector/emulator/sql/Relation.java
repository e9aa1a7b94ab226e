package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.data.Values;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows that have exactly these columns. */
public record Relation(List<Field> fields, Rows rows) {
  /** The rows of some partitions, with the partition columns last. */
  public static Relation of(Table table, Collection<Partition> partitions) {
    List<Field> columns = table.definition.columns;
    List<Field> partitionColumns = table.definition.partitionColumns;
    List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
    List<Rows> parts = new ArrayList<>();
    for (Partition partition : partitions) {
      parts.add(
          partition
              .rows()
              .map(
                  batch -> extend(batch.select(columns, all), partitionColumns, partition.values)));
    }
    return new Relation(table.definition.allColumns(), Rows.concat(parts));
  }

  public List<List<@Nullable Object>> values() {
    return rows.values(fields);
  }

  private static Batch extend(Batch batch, List<Field> fields, List<String> values) {
    List<Column> columns = new ArrayList<>(batch.columns());
    for (int i = 0; i < fields.size(); i++) {
      Column column = new Column(fields.get(i).type());
      Values.add(column, values.get(i));
      while (column.size() < batch.to()) {
        column.addFrom(column, 0);
      }
      columns.add(column);
    }
    return new Batch(columns, batch.from(), batch.to());
  }
}
