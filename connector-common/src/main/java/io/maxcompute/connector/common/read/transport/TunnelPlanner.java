package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.SplitSizes;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Opens one download session for each partition. */
public final class TunnelPlanner implements SplitPlanner {
  private final MaxCompute service;
  private final TableInfo table;
  private final List<Column> columns;
  private final RangeCutter cutter;
  private final Map<PartitionSpec, RowRange> sessions = new ConcurrentHashMap<>();

  public TunnelPlanner(MaxCompute service, TableInfo table, List<Column> columns) {
    this.service = service;
    this.table = table;
    this.columns = columns;
    cutter = new RangeCutter(service.settings(), table.id(), columns);
  }

  @Override
  public Transport transport() {
    return Transport.TUNNEL;
  }

  @Override
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    List<RowRange> opened = new ArrayList<>();
    long rows = 0;
    // Under a limit, sessions are opened a few at a time, until they hold enough rows.
    for (int step = limit == NO_LIMIT ? partitions.size() : 1;
        opened.size() < partitions.size() && rows < limit;
        step *= 2) {
      List<RowRange> more =
          Threads.lookUpEach(
              partitions.subList(opened.size(), Math.min(partitions.size(), opened.size() + step)),
              this::session);
      opened.addAll(more);
      rows += more.stream().mapToLong(RowRange::rows).sum();
    }
    return cutter.cut(opened, limit, parallelism);
  }

  private RowRange session(PartitionSpec partition) {
    RowRange opened = sessions.get(partition);
    if (opened == null) {
      TablePartition target = new TablePartition(table.id(), partition);
      DownloadSession session = service.downloads().open(target);
      long bytes = table.size().bytes();
      // If the whole table fits one split, the partition's size is not worth a request.
      if (!partition.isEmpty() && session.rows() > 1 && !columns.isEmpty()) {
        bytes =
            bytes <= SplitSizes.SMALLEST_USEFUL
                ? 0
                : service.partitions().size(target).map(StoredSize::bytes).orElse(0L);
      }
      opened = cutter.whole(session, new StoredSize(bytes, session.rows()));
      sessions.put(partition, opened);
    }
    return opened;
  }
}
