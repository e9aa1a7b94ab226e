package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.List;
import java.util.Set;

/** What is done only after the new rows are safe: emptying leftover partitions, adding markers. */
public final class FollowUp {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final List<PartitionSpec> leftovers;
  private final List<PartitionSpec> markers;

  /** Lists what it will need, so that a failure to do so comes before anything is published. */
  public FollowUp(MaxCompute service, WriteSpec spec, Set<PartitionSpec> written) {
    this.service = service;
    this.spec = spec;
    leftovers =
        spec.mode() == WriteMode.OVERWRITE && !spec.dynamicColumns().isEmpty()
            ? service.partitions().list(spec.table(), spec.fixed()).stream()
                .filter(partition -> !written.contains(partition))
                .toList()
            : List.of();
    markers =
        service.settings().get(Options.DONE_MARKER)
            ? written.stream().map(PartitionSpec::doneMarker).toList()
            : List.of();
  }

  public void run() {
    try {
      service.ddl().truncatePartitions(spec.table().id(), leftovers);
    } catch (MaxComputeException e) {
      throw new PublishedException(stale(leftovers) + " " + e.getMessage(), e);
    }
    addMarkers();
  }

  /** Checks an earlier attempt's work, when it is no longer certain which partitions it wrote. */
  void confirm() {
    List<PartitionSpec> filled =
        leftovers.stream()
            .filter(partition -> service.partitions().hasRows(spec.table(), partition))
            .toList();
    if (!filled.isEmpty()) {
      throw new PublishedException(stale(filled), null);
    }
    addMarkers();
  }

  private String stale(List<PartitionSpec> partitions) {
    return published()
        + "these partitions, which the overwrite must empty, may still hold old rows: "
        + Listing.whole(partitions)
        + ". Run the job again, or truncate them.";
  }

  private String published() {
    return "The new rows of " + spec.table().id() + " are published, but ";
  }

  private void addMarkers() {
    try {
      service.ddl().addPartitions(spec.table().id(), markers);
    } catch (MaxComputeException e) {
      throw new PublishedException(
          published()
              + "these done markers may be missing: "
              + Listing.whole(markers)
              + ". Add them with ALTER TABLE. "
              + e.getMessage(),
          e);
    }
  }
}
