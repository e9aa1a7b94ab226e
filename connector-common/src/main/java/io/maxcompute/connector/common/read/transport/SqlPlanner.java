package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.Chunks;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.filter.SafeFilter;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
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
  private final TableSelect query;
  private final RangeCutter cutter;
  private final Map<Select, RowRange> results = new ConcurrentHashMap<>();

  /**
   * @param shortCut whether Tunnel could read the table too
   */
  public SqlPlanner(
      MaxCompute service, TableInfo table, List<Column> columns, Filter filter, boolean shortCut) {
    this.service = service;
    this.table = table;
    // The SELECT lists its partitions, so the filter needs only the data columns.
    List<Column> filtered = columns.stream().filter(table.columns()::contains).toList();
    query = new TableSelect(table, columns, new SafeFilter(filter, filtered), shortCut);
    cutter = new RangeCutter(service.settings(), table.id(), columns);
  }

  @Override
  public Transport transport() {
    return Transport.SQL;
  }

  @Override
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    partitions.forEach(this::requireSelectable);
    List<RowRange> opened = new ArrayList<>();
    long rows = 0;
    for (List<PartitionSpec> some : Chunks.of(values(partitions), TableSelect.MOST_PARTITIONS)) {
      if (rows >= limit) {
        break;
      }
      RowRange result = results.computeIfAbsent(new Select(some, limit), this::run);
      opened.add(result);
      rows += result.rows();
    }
    return cutter.cut(opened, limit, parallelism);
  }

  @Override
  public String explain(List<PartitionSpec> partitions, long limit) {
    return query.explain(values(partitions), limit);
  }

  /** A WHERE clause would not match such a partition, and its rows would be missing. */
  private void requireSelectable(PartitionSpec partition) {
    if (!table.hasTypedValues(partition)) {
      throw new MaxComputeException(
              "Cannot read %s through SQL: an integer key holds a value that is not of its type. Set scan.mode=tunnel, or leave that partition out."
                  .formatted(new TablePartition(table.id(), partition)))
          .permanent();
    }
  }

  /** SQL compares by type, so one spelling of a value selects them all. */
  private List<PartitionSpec> values(List<PartitionSpec> partitions) {
    return partitions.stream().map(table::canonical).distinct().toList();
  }

  private RowRange run(Select select) {
    Instance instance = service.sql().run(query.statement(select.partitions(), select.limit()));
    DownloadSession result = service.downloads().open(instance);
    RowRange rows = cutter.whole(result, table.size());
    // The result of a count has one row. The range may still have the counted length, because a
    // range without columns is never downloaded.
    return query.counts(select.limit())
        ? new RowRange(
            rows.source(), rows.sessionId(), 0, count(result, rows), rows.rowBytes(), false)
        : rows;
  }

  private long count(DownloadSession result, RowRange row) {
    List<Column> columns = List.of(TableSelect.COUNT);
    SchemaCheck.forRead(result.source(), columns, result.columns());
    Batch batch = new Batch(columns);
    try (SqlResultReader reader = new SqlResultReader(service, columns)) {
      reader.open(row);
      if (result.rows() != 1 || !reader.next(batch) || batch.column(0).isNull(0)) {
        throw new MaxComputeException(
            "Cannot count the rows of %s: %s is not one number. Run the job again."
                .formatted(table.id(), result.source()));
      }
    }
    return batch.column(0).getLong(0);
  }
}
