package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import java.util.List;

/** Counts rows by reading them, since the sizes that the service stores may lag either way. */
public final class RowCounts {
  private RowCounts() {}

  /** Whether the partition holds rows. A failed or unfinished write leaves an empty one. */
  public static boolean hasRows(MaxCompute service, TableInfo table, PartitionSpec partition) {
    return hasRows(service, table, partition, ScanKind.BY_PARTITION);
  }

  public static boolean hasRows(
      MaxCompute service, TableInfo table, PartitionSpec partition, ScanKind kind) {
    try {
      return count(service, table, partition, 1, kind) > 0;
    } catch (ServiceException e) {
      if (e.hasCode("NoSuchPartition")) {
        return false;
      }
      throw e;
    }
  }

  static long count(MaxCompute service, TableInfo table, PartitionSpec partition) {
    return count(service, table, partition, ScanPlanner.NO_LIMIT, ScanKind.BY_PARTITION);
  }

  private static long count(
      MaxCompute service, TableInfo table, PartitionSpec partition, long limit, ScanKind kind) {
    Relation relation = new Relation.Table(table);
    return ReadSplit.countRows(
        new ScanPlanner(service, relation, Projection.of(relation, List.of()), kind)
            .planQuietly(List.of(partition), limit, 1));
  }
}
