package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.data.BatchBuilder;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A partition of a Delta table while it is being changed by key. */
public final class KeyedRows {
  private final List<Field> columns;
  private final List<Integer> keyPositions;
  private final Map<List<@Nullable Object>, List<@Nullable Object>> rows = new LinkedHashMap<>();

  public KeyedRows(Definition definition, Rows existing) {
    this.columns = definition.columns;
    this.keyPositions = definition.keyPositions();
    existing.values(columns).forEach(this::put);
  }

  public void put(List<@Nullable Object> row) {
    rows.put(key(row), widened(row));
  }

  /** Sets only these columns; the rest stay as they are, or are NULL in a new row. */
  public void update(List<@Nullable Object> row, List<Integer> positions) {
    List<@Nullable Object> target = rows.computeIfAbsent(key(row), key -> widened(List.of()));
    keyPositions.forEach(position -> target.set(position, row.get(position)));
    positions.forEach(position -> target.set(position, row.get(position)));
  }

  public void delete(List<@Nullable Object> row) {
    rows.remove(key(row));
  }

  Rows toRows() {
    return Rows.of(BatchBuilder.build(columns, rows.values()));
  }

  private List<@Nullable Object> widened(List<?> row) {
    List<@Nullable Object> copy = new ArrayList<>(row);
    while (copy.size() < columns.size()) {
      copy.add(null);
    }
    return copy;
  }

  private List<@Nullable Object> key(List<@Nullable Object> row) {
    List<@Nullable Object> key = new ArrayList<>();
    for (int position : keyPositions) {
      Object value = row.get(position);
      key.add(value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
    }
    return key;
  }
}
