package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Runs a SELECT on the table, which is billed, and downloads its result. */
public final class SqlPlanner implements SplitPlanner {
  private record Select(List<PartitionSpec> partitions, long limit) {}

  private final MaxCompute service;
  private final TableInfo table;
  private final List<Column> columns;
  private final RangeCutter cutter;
  private final Map<Select, RowRange> results = new ConcurrentHashMap<>();

  private final boolean shortCut;

  /**
   * @param shortCut whether Tunnel could read the table too
   */
  public SqlPlanner(MaxCompute service, TableInfo table, List<Column> columns, boolean shortCut) {
    this.shortCut = shortCut;
    this.service = service;
    this.table = table;
    this.columns = columns;
    cutter = new RangeCutter(service.settings(), table.id(), columns);
  }

  @Override
  public Transport transport() {
    return Transport.SQL;
  }

  @Override
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    // SQL compares by type, so one spelling of a value selects them all.
    List<PartitionSpec> values = partitions.stream().map(table::canonical).distinct().toList();
    List<RowRange> opened = new ArrayList<>();
    long rows = 0;
    for (int from = 0; from < values.size() && rows < limit; from += TableSelect.MOST_PARTITIONS) {
      List<PartitionSpec> some =
          List.copyOf(
              values.subList(from, Math.min(values.size(), from + TableSelect.MOST_PARTITIONS)));
      RowRange result = results.computeIfAbsent(new Select(some, limit), this::run);
      opened.add(result);
      rows += result.rows();
    }
    return cutter.cut(opened, limit, parallelism);
  }

  private RowRange run(Select select) {
    Instance instance =
        service
            .sql()
            .run(TableSelect.of(table, columns, select.partitions(), select.limit(), shortCut));
    return cutter.whole(service.downloads().open(instance), table.size());
  }
}
