package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.SplitReader;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.WireFormat;
import java.util.List;

/**
 * Reads a range of a SQL result. It takes the record format, because a result's Arrow encodes some
 * types in another way than a table's.
 */
public final class SqlResultReader implements SplitReader {
  private final List<Column> columns;
  private final RangeReader ranges;

  public SqlResultReader(MaxCompute service, List<Column> columns) {
    this.columns = columns;
    ranges = new RangeReader(service, new TunnelProtocol(service, WireFormat.RECORD));
  }

  @Override
  public void open(ReadSplit split) {
    ranges.open((RowRange) split, columns);
  }

  @Override
  public boolean next(Batch into) {
    return ranges.next(into, RangeReader.ROWS_WITHOUT_COLUMNS);
  }

  @Override
  public void close() {
    ranges.close();
  }
}
