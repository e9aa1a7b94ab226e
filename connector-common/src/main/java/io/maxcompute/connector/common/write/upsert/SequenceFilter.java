package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Applies {@code sink.sequence-column} to changes that come in order. The last change to a key
 * wins, so it is enough to drop each one that is behind an earlier one. NULL is the least value.
 */
final class SequenceFilter {
  /** About what a key and its value take in the map. */
  static final int BYTES_PER_KEY = 160;

  private final int[] keyColumns;
  private final int sequenceColumn;
  private final Map<List<Object>, Object> greatest = new HashMap<>();

  SequenceFilter(TableInfo table, Column sequence) {
    keyColumns = BucketRouter.keyOf(table).stream().mapToInt(table.columns()::indexOf).toArray();
    sequenceColumn = table.columns().indexOf(sequence);
  }

  static boolean canOrder(McType type) {
    return type.children().isEmpty() && type.kind() != McType.Kind.JSON;
  }

  boolean keeps(Batch changes, int row) {
    Object[] parts = new Object[keyColumns.length];
    for (int i = 0; i < parts.length; i++) {
      parts[i] = valueOf(changes.column(keyColumns[i]), row);
    }
    List<Object> key = List.of(parts);
    Object earlier = greatest.get(key);
    Vector sequence = changes.column(sequenceColumn);
    if (sequence.isNull(row)) {
      return earlier == null;
    }
    Object value = valueOf(sequence, row);
    if (earlier != null && compare(value, earlier) < 0) {
      return false;
    }
    greatest.put(key, value);
    return true;
  }

  /** Text becomes one character for each byte, which keeps its order and any bytes. */
  private static Object valueOf(Vector vector, int row) {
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

  @SuppressWarnings("unchecked") // Both are values of one column that passed canOrder.
  private static int compare(Object left, Object right) {
    return ((Comparable<Object>) left).compareTo(right);
  }
}
