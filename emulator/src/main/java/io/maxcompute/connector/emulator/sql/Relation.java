package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.data.Values;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows that have exactly these columns. */
public record Relation(List<Field> fields, Rows rows) {
  /**
   * The rows of some partitions, with the partition columns last: NULL for text in a BIGINT key.
   */
  public static Relation of(Table table, Collection<Partition> partitions) {
    List<Field> columns = table.definition.columns;
    List<Integer> all = Field.positions(columns);
    List<Rows> parts = new ArrayList<>();
    for (Partition partition : partitions) {
      Relation part =
          new Relation(columns, partition.rows().map(batch -> batch.select(columns, all)));
      for (int i = 0; i < partition.values.size(); i++) {
        Field key = table.definition.partitionColumns.get(i);
        String value = partition.values.get(i);
        part = part.withConstant(key, PartitionSpecs.fits(key.type(), value) ? value : null);
      }
      parts.add(part.rows);
    }
    return new Relation(table.definition.allColumns(), Rows.concat(parts));
  }

  public List<List<@Nullable Object>> values() {
    return rows.values(fields);
  }

  /** The columns at these positions, under new names and types. */
  Relation pick(List<Integer> positions, List<Field> picked) {
    return new Relation(
        picked,
        rows.map(
            batch -> {
              List<Column> columns = new ArrayList<>();
              for (int position : positions) {
                columns.add(Casts.cast(batch, position, picked.get(columns.size()).type()));
              }
              return new Batch(columns, batch.from(), batch.to());
            }));
  }

  /** The same rows with one more column, which holds this value. */
  Relation withConstant(Field field, @Nullable String value) {
    return new Relation(
        Stream.concat(fields.stream(), Stream.of(field)).toList(),
        rows.map(
            batch -> {
              Column column = new Column(field.type());
              Values.add(column, value);
              while (column.size() < batch.to()) {
                column.addFrom(column, 0);
              }
              List<Column> columns = new ArrayList<>(batch.columns());
              columns.add(column);
              return new Batch(columns, batch.from(), batch.to());
            }));
  }
}
