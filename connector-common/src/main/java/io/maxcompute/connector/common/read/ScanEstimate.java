package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.split.RowWidth;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The size of a scan for an optimiser, from metadata alone: it opens no session and runs no SQL.
 */
public record ScanEstimate(long rows, long bytes) {
  private static final int SAMPLED_PARTITIONS = 64;

  /** Empty when the service keeps no figures, as for a view. */
  public static Optional<ScanEstimate> of(
      MaxCompute service,
      Relation relation,
      Projection projection,
      List<PartitionSpec> partitions) {
    if (relation instanceof Relation.Result result) {
      long rows = result.session().rows();
      return Optional.of(
          new ScanEstimate(rows, rows * Math.max(1, RowWidth.byType(projection.output()))));
    }
    TableInfo table = ((Relation.Table) relation).info();
    if (table.kind() == TableInfo.Kind.VIEW || table.kind() == TableInfo.Kind.EXTERNAL) {
      return Optional.empty();
    }
    List<StoredSize> sizes =
        table.isPartitioned() ? sample(service, table, partitions) : List.of(table.size());
    double scale = sizes.isEmpty() ? 0 : (double) partitions.size() / sizes.size();

    long rows = 0;
    long bytes = 0;
    for (StoredSize size : sizes) {
      long count = RowWidth.rowsIn(size, table.columns());
      rows += count;
      bytes += count * RowWidth.of(projection.output(), table.allColumns(), size);
    }
    return Optional.of(new ScanEstimate((long) (rows * scale), (long) (bytes * scale)));
  }

  private static List<StoredSize> sample(
      MaxCompute service, TableInfo table, List<PartitionSpec> partitions) {
    int count = Math.min(SAMPLED_PARTITIONS, partitions.size());
    List<PartitionSpec> sampled =
        IntStream.range(0, count)
            .mapToObj(i -> partitions.get(i * partitions.size() / count))
            .toList();
    return Threads.lookUpEach(
        sampled,
        spec ->
            service
                .partitions()
                .size(new TablePartition(table.id(), spec))
                .orElse(new StoredSize(0, 0)));
  }
}
