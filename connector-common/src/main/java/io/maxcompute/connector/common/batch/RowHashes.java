package io.maxcompute.connector.common.batch;

import java.util.Arrays;

/** Hashes rows by their values alone, whatever lies under a NULL and wherever a batch begins. */
final class RowHashes {
  // Checkpoints hold sums of these hashes, so they must not change between releases.
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private RowHashes() {}

  static void of(Vector[] columns, int rows, long[] into) {
    Arrays.fill(into, 0, rows, 1);
    for (Vector column : columns) {
      ColumnMemory values = column.memory();
      for (int row = 0; row < rows; row++) {
        into[row] = add(into[row], values, row);
      }
    }
  }

  private static long add(long hash, ColumnMemory values, int row) {
    if (values.isNull(row)) {
      return mix(hash, -1);
    }
    int width = values.layout.width();
    return switch (values.layout) {
      case BIT -> mix(hash, (values.slots[values.slotsAt + (row >> 3)] >> (row & 7)) & 1);
      case BYTES ->
          add(
              hash,
              values.data,
              values.dataAt + values.offset(row),
              values.offset(row + 1) - values.offset(row));
      case LIST -> addChildren(hash, values, values.offset(row), values.offset(row + 1));
      case STRUCT -> addChildren(hash, values, row, row + 1);
      default -> add(hash, values.slots, values.slotsAt + row * width, width);
    };
  }

  private static long addChildren(long before, ColumnMemory parent, int from, int to) {
    long hash = mix(before, to - from);
    for (ColumnMemory child : parent.children) {
      for (int row = from; row < to; row++) {
        hash = add(hash, child, row);
      }
    }
    return hash;
  }

  private static long add(long before, byte[] bytes, int start, int length) {
    long hash = before;
    int at = start;
    for (; start + length - at >= 8; at += 8) {
      hash = mix(hash, Bytes.getLong(bytes, at));
    }
    long rest = length;
    for (; at < start + length; at++) {
      rest = (rest << 8) | (bytes[at] & 0xFF);
    }
    return mix(hash, rest);
  }

  private static long mix(long hash, long value) {
    long product = (hash ^ value) * MULTIPLIER + MULTIPLIER;
    return product ^ (product >>> 29);
  }
}
