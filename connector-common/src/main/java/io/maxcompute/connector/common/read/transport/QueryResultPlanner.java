package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.type.Column;
import java.util.List;

/** Cuts the result of a user's query, which has already run. */
public final class QueryResultPlanner implements SplitPlanner {
  private final DownloadSession result;
  private final RangeCutter cutter;

  public QueryResultPlanner(Settings settings, DownloadSession result, List<Column> columns) {
    this.result = result;
    cutter = new RangeCutter(settings, result.source(), columns);
  }

  @Override
  public Transport transport() {
    return Transport.SQL;
  }

  @Override
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    return cutter.cut(List.of(cutter.whole(result, new StoredSize(0, 0))), limit, parallelism);
  }
}
