package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import java.util.List;

/** Reads a range of a table's download, in Arrow where it can. */
public final class TunnelReader extends TableSplitReader {
  private final RangeReader ranges;

  public TunnelReader(MaxCompute service, List<Column> columns) {
    super(columns);
    ranges =
        new RangeReader(
            service, new TunnelProtocol(service, FormatChoice.of(service.settings(), columns)));
  }

  @Override
  void open(ReadSplit split, List<Column> sent) {
    ranges.open((RowRange) split, sent);
  }

  @Override
  boolean next(Batch sent, int mostCounted) {
    return ranges.next(sent, mostCounted);
  }

  @Override
  public void close() {
    ranges.close();
  }
}
