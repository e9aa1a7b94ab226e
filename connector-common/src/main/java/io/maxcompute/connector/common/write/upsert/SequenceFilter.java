package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Applies {@code sink.sequence-column} to changes that come in order. The last change to a key
 * wins, so it is enough to drop each one that is behind an earlier one. NULL is the least value.
 */
final class SequenceFilter {
  /** About what a key and its value take in the map. */
  static final int BYTES_PER_KEY = 160;

  private final RowKeys keys;
  private final int sequenceColumn;
  private final Map<List<Object>, Object> greatest = new HashMap<>();

  SequenceFilter(TableInfo table, Column sequence) {
    keys = new RowKeys(table);
    sequenceColumn = table.columns().indexOf(sequence);
  }

  static boolean canOrder(McType type) {
    return type.children().isEmpty() && type.kind() != McType.Kind.JSON;
  }

  boolean keeps(Batch changes, int row) {
    List<Object> key = keys.of(changes, row);
    Object earlier = greatest.get(key);
    Vector sequence = changes.column(sequenceColumn);
    if (sequence.isNull(row)) {
      return earlier == null;
    }
    Object value = RowKeys.valueOf(sequence, row);
    if (earlier != null && compare(value, earlier) < 0) {
      return false;
    }
    greatest.put(key, value);
    return true;
  }

  @SuppressWarnings("unchecked") // Both are values of one column that passed canOrder.
  private static int compare(Object left, Object right) {
    return ((Comparable<Object>) left).compareTo(right);
  }
}
