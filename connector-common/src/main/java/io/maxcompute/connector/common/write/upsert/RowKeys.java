package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.table.TableInfo;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/** Takes the primary keys of changes, as values that can be compared and kept. */
final class RowKeys {
  private final int[] keyColumns;

  RowKeys(TableInfo table) {
    keyColumns = BucketRouter.keyOf(table).stream().mapToInt(table.columns()::indexOf).toArray();
  }

  List<Object> of(Batch changes, int row) {
    Object[] parts = new Object[keyColumns.length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = valueOf(changes.column(keyColumns[i]), row);
    }
    return List.of(parts);
  }

  /** Text becomes one character for each byte, which keeps its order and any bytes. */
  static Object valueOf(Vector vector, int row) {
    return switch (vector.type().kind()) {
      case STRING, VARCHAR, BINARY ->
          new String(
              vector.bytes(), vector.offset(row), vector.length(row), StandardCharsets.ISO_8859_1);
      case CHAR ->
          new String(
              vector.bytes(),
              vector.offset(row),
              Buckets.unpaddedLength(vector, row),
              StandardCharsets.ISO_8859_1);
      case DECIMAL -> vector.getDecimal(row);
      default -> Objects.requireNonNull(vector.get(row));
    };
  }
}
