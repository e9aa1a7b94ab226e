package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.SplitReader;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import java.util.List;

/**
 * Reads a range of a table's download, in Arrow where it can. A download sends no partition keys,
 * so those among the columns are filled in.
 */
public final class TunnelReader implements SplitReader {
  /** Bounds the memory of a batch that has only partition keys. */
  private static final int ROWS_OF_KEYS_ONLY = 8192;

  private final List<Column> columns;
  private final RangeReader ranges;
  private PartitionSpec partition = PartitionSpec.NONE;
  private int sentColumns;

  public TunnelReader(MaxCompute service, List<Column> columns) {
    this.columns = columns;
    ranges = new RangeReader(service, FormatChoice.of(service.settings(), columns));
  }

  @Override
  public void open(ReadSplit split) {
    partition = split.partition();
    List<Column> sent = PartitionKeyColumns.without(columns, partition);
    sentColumns = sent.size();
    ranges.open((RowRange) split, sent);
  }

  @Override
  public boolean next(Batch into) {
    Batch sent = into.firstColumns(sentColumns);
    if (!ranges.next(
        sent, columns.isEmpty() ? RangeReader.ROWS_WITHOUT_COLUMNS : ROWS_OF_KEYS_ONLY)) {
      return false;
    }
    into.setRowCount(sent.rowCount());
    PartitionKeyColumns.fill(into, sentColumns, partition);
    return true;
  }

  @Override
  public void close() {
    ranges.close();
  }
}
