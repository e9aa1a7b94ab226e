package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.ColumnMemory;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Partition keys among a batch's columns. A SELECT sends them with each row and a download does
 * not, and a transactional table may be read either way. They always come after the data columns.
 */
final class PartitionKeyColumns {
  private PartitionKeyColumns() {}

  /** The columns that a download of the partition sends. */
  static List<Column> without(List<Column> columns, PartitionSpec partition) {
    return columns.stream().filter(column -> partition.get(column.name()) == null).toList();
  }

  /** Gives every row of the batch the partition's values, in the columns from {@code first} on. */
  static void fill(Batch batch, int first, PartitionSpec partition) {
    for (int i = first; i < batch.columns().size(); i++) {
      Column key = batch.columns().get(i);
      String text = partition.value(key.name());
      ColumnMemory memory = batch.column(i).memory();
      memory.truncate(0);
      long number = PartitionValues.isInteger(key) ? PartitionValues.integer(key, text) : 0;
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      for (int row = 0; row < batch.rowCount(); row++) {
        switch (key.type().kind()) {
          case TINYINT -> memory.appendByte((byte) number);
          case SMALLINT -> memory.appendShort((short) number);
          case INT -> memory.appendInt((int) number);
          case BIGINT -> memory.appendLong(number);
          default -> {
            memory.addBytes(bytes, 0, bytes.length);
            memory.endBytes();
          }
        }
      }
    }
  }
}
