package io.maxcompute.connector.common.write.partition;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.commit.ListText;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** Keeps the empty partitions whose presence says that a write is complete. */
public final class DoneMarkers {
  private DoneMarkers() {}

  /** Refuses, while nothing is published, a partition whose marker is too long for its key. */
  public static void checkFit(
      MaxCompute service, WriteSpec spec, Collection<PartitionSpec> partitions) {
    if (!spec.marksDone(service.settings())) {
      return;
    }
    List<Column> keys = spec.table().partitionColumns();
    Column last = keys.get(keys.size() - 1);
    try {
      partitions.forEach(
          each -> PartitionValues.checkWritable(last, each.doneMarker().value(last.name())));
    } catch (MaxComputeException e) {
      throw new MaxComputeException(
              "Cannot add done markers to %s. %s. Leave 'sink.done-marker' out."
                  .formatted(spec.table().id(), e.getMessage()))
          .permanent();
    }
  }

  /**
   * Drops partitions together with their markers. A marker that stayed would call the next load
   * complete from its first row.
   */
  public static void dropWith(MaxCompute service, TableInfo table, List<PartitionSpec> partitions) {
    List<Partitions.Entry> named =
        partitions.stream()
            .flatMap(each -> service.partitions().entries(table, each.doneMarker()).stream())
            .toList();
    Stream<PartitionSpec> markers = service.partitions().doneMarkers(table, named).stream();
    service
        .ddl()
        .dropPartitions(
            table.id(), Stream.concat(markers, partitions.stream()).distinct().toList());
  }

  /**
   * Call it only once the rows are published. Does nothing unless {@code sink.done-marker} is on.
   */
  public static void add(MaxCompute service, WriteSpec spec, Collection<PartitionSpec> written) {
    if (!spec.marksDone(service.settings())) {
      return;
    }
    List<PartitionSpec> markers = written.stream().map(PartitionSpec::doneMarker).toList();
    try {
      service.ddl().addPartitions(spec.table().id(), markers);
    } catch (MaxComputeException e) {
      throw new PublishedException(
          "The new rows of %s are published, but these done markers may be missing: %s. Add them with ALTER TABLE. %s"
              .formatted(spec.table().id(), ListText.full(markers), e.getMessage()),
          e);
    }
  }
}
