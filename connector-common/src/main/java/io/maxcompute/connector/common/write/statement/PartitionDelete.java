package io.maxcompute.connector.common.write.statement;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.ListText;
import io.maxcompute.connector.common.filter.PartitionPruner;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import java.util.List;
import java.util.Optional;

/**
 * A DELETE of every row of some partitions. They remain, empty.
 *
 * @param partitions {@link PartitionSpec#NONE} alone for an unpartitioned table
 */
public record PartitionDelete(TableInfo table, List<PartitionSpec> partitions)
    implements ServiceChange {
  /** Empty unless the filter takes each partition whole or not at all. This lists partitions. */
  public static Optional<ServiceChange> of(
      MaxCompute service, TableInfo table, PartitionPruner filter) {
    List<PartitionSpec> matching =
        new Relation.Table(table)
            .partitions(service, filter.equalities()).stream().filter(filter::mayMatch).toList();
    return matching.stream().allMatch(each -> filter.match(each) == PartitionPruner.Match.ALL)
        ? Optional.of(new PartitionDelete(table, matching))
        : Optional.empty();
  }

  @Override
  public void run(MaxCompute service) {
    try {
      if (table.isPartitioned()) {
        service.ddl().truncatePartitions(table.id(), partitions);
      } else if (!partitions.isEmpty()) {
        service.ddl().truncate(table.id());
      }
    } catch (MaxComputeException e) {
      throw new OutcomeUnknownException(
          "Cannot confirm the DELETE from %s: outcome unknown. Running it again is safe. %s"
              .formatted(table.id(), e.getMessage()),
          e);
    }
  }

  @Override
  public String toString() {
    return "TRUNCATE "
        + table.id()
        + (table.isPartitioned() ? " " + ListText.abridged(partitions) : "");
  }
}
