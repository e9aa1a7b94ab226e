package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.IndexedSplit;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import java.util.List;

/** Reads both kinds of split that the Storage API has. */
public final class StorageReader extends TableSplitReader {
  private final RangeReader ranges;
  private final IndexedReader indexed;
  private boolean byRows;

  public StorageReader(MaxCompute service, List<Column> columns) {
    super(columns);
    ranges = new RangeReader(service, new StorageProtocol(service.storage()));
    indexed = new IndexedReader(service, List.of());
  }

  @Override
  void open(ReadSplit split, List<Column> sent) {
    byRows = split instanceof RowRange;
    if (byRows) {
      indexed.close();
      ranges.open((RowRange) split, sent);
    } else {
      ranges.close();
      indexed.open((IndexedSplit) split);
    }
  }

  @Override
  boolean next(Batch sent, int mostCounted) {
    return byRows ? ranges.next(sent, mostCounted) : indexed.next(sent);
  }

  @Override
  public void close() {
    ranges.close();
    indexed.close();
  }
}
