package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.SplitReader;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import java.util.List;

/**
 * Reads a table's splits. The service sends no keys for a split of one partition, so this fills in
 * the key columns.
 */
abstract class TableSplitReader implements SplitReader {
  /** Bounds the memory of a batch that has only partition keys. */
  private static final int ROWS_OF_KEYS_ONLY = 8192;

  private final List<Column> columns;
  private PartitionSpec partition = PartitionSpec.NONE;
  private int sentColumns;

  TableSplitReader(List<Column> columns) {
    this.columns = columns;
  }

  abstract void open(ReadSplit split, List<Column> sent);

  /** As {@link RangeReader#next}. */
  abstract boolean next(Batch sent, int mostCounted);

  @Override
  public final void open(ReadSplit split) {
    partition = split.partition();
    List<Column> sent = PartitionKeyColumns.without(columns, partition);
    sentColumns = sent.size();
    open(split, sent);
  }

  @Override
  public final boolean next(Batch into) {
    Batch sent = into.firstColumns(sentColumns);
    if (!next(sent, columns.isEmpty() ? RangeReader.ROWS_WITHOUT_COLUMNS : ROWS_OF_KEYS_ONLY)) {
      return false;
    }
    into.adopt(sent);
    PartitionKeyColumns.fill(into, sentColumns, partition);
    return true;
  }
}
