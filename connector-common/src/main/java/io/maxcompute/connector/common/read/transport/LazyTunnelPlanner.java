package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.split.PartitionSizes;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowWidth;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.SplitSizes;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.read.split.UnopenedPartition;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.service.Downloads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Leaves most sessions to be opened when their partitions are read. Reading then overlaps a wait
 * for the service's limit, and a query that stops early opens no more.
 */
public final class LazyTunnelPlanner implements SplitPlanner {
  private static final int WINDOW = Downloads.SESSIONS_PER_FIVE_MINUTES;

  private final Settings settings;
  private final TableInfo table;
  private final List<Column> columns;
  private final TunnelPlanner eager;
  private final PartitionSizes sizes;

  public LazyTunnelPlanner(
      Settings settings,
      TableInfo table,
      List<Column> columns,
      TunnelPlanner eager,
      PartitionSizes sizes) {
    this.settings = settings;
    this.table = table;
    this.columns = columns;
    this.eager = eager;
    this.sizes = sizes;
  }

  @Override
  public Transport transport() {
    return Transport.TUNNEL;
  }

  @Override
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    List<StoredSize> stored = sizes.of(partitions);
    List<UnopenedPartition> all =
        IntStream.range(0, partitions.size())
            .mapToObj(i -> unopened(partitions.get(i), stored.get(i)))
            .toList();
    long targetBytes = SplitSizes.targetBytes(settings, all, parallelism);
    // A large partition is opened now, because tasks can share it only through one session. So is
    // the first, so that a refusal shows while planning.
    List<PartitionSpec> openNow =
        Stream.concat(
                all.stream().limit(1),
                all.stream()
                    .filter(each -> each.estimatedBytes() > targetBytes)
                    .sorted(Comparator.comparingLong(UnopenedPartition::estimatedBytes).reversed())
                    .limit(all.size() <= WINDOW ? WINDOW : WINDOW / 2))
            .map(UnopenedPartition::partition)
            .distinct()
            .toList();
    Map<PartitionSpec, List<ReadSplit>> opened = new HashMap<>();
    openNow.forEach(partition -> opened.put(partition, new ArrayList<>()));
    for (ReadSplit range : eager.plan(openNow, NO_LIMIT, parallelism)) {
      Objects.requireNonNull(opened.get(range.partition())).add(range);
    }
    return all.stream()
        .flatMap(each -> opened.getOrDefault(each.partition(), List.of(each)).stream())
        .toList();
  }

  /** Opens the partition's session, and cuts its rows. An empty one gives no range. */
  public static List<ReadSplit> open(
      MaxCompute service, List<Column> columns, UnopenedPartition partition) {
    DownloadSession session = service.downloads().open(partition.target());
    RangeCutter cutter = new RangeCutter(service.settings(), partition.target().table(), columns);
    return cutter.cut(
        List.of(cutter.whole(session, new StoredSize(partition.size().bytes(), session.rows()))),
        NO_LIMIT,
        1);
  }

  private UnopenedPartition unopened(PartitionSpec partition, StoredSize size) {
    long bytes =
        RowWidth.rowsIn(size, table.columns()) * RowWidth.of(columns, table.columns(), size);
    return new UnopenedPartition(new TablePartition(table.id(), partition), size, bytes);
  }
}
