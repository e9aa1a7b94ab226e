package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.McType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Plans the read of a source's partitions, and tells the user when that is billed. */
final class SourceScan {
  private final ScanPlanner planner;
  private final Relation relation;
  private final List<PartitionSpec> partitions;
  private final long limit;
  private final boolean hasStorageQuota;

  /** {@code fileEach} says that the partitions' rows must be told apart. */
  SourceScan(
      MaxCompute service,
      Relation relation,
      Projection projection,
      List<PartitionSpec> partitions,
      long limit,
      boolean fileEach) {
    this.relation = relation;
    this.partitions = partitions;
    this.limit = limit;
    ScanKind kind = fileEach ? ScanKind.BY_PARTITION_OR_SELECT : ScanKind.COUNTED;
    hasStorageQuota = service.settings().isSet(Options.STORAGE_QUOTA);
    planner =
        new ScanPlanner(
            service, relation, projection, keysPrintAlike() ? kind : ScanKind.BY_PARTITION);
  }

  /** It may change with {@link #plan}, if the service refuses the first choice. */
  Transport transport() {
    return planner.transport(partitions, limit);
  }

  List<ReadSplit> plan(Consumer<String> notices) {
    String announced = announce("", notices);
    List<ReadSplit> splits = planner.plan(partitions, limit, 1);
    announce(announced, notices);
    return splits;
  }

  /** Plans each group of partitions by itself, until the limit is reached. */
  List<List<ReadSplit>> planEach(List<List<PartitionSpec>> groups, Consumer<String> notices) {
    List<List<ReadSplit>> planned = new ArrayList<>();
    String announced = "";
    long left = limit;
    for (int i = 0; i < groups.size() && left > 0; i++) {
      planned.add(planner.plan(groups.get(i), left, 1));
      if (planner.transport(groups.get(i), left) != Transport.TUNNEL) {
        announced = announce(announced, notices);
      }
      left -= limit == ScanPlanner.NO_LIMIT ? 0 : ReadSplit.countRows(planned.get(i));
    }
    return planned;
  }

  /**
   * Says why a read is billed, or does not use the quota that it was given, unless that was said.
   * Returns what has been said.
   */
  private String announce(String earlier, Consumer<String> notices) {
    if (!(relation instanceof Relation.Table)
        || (transport() == Transport.TUNNEL && !hasStorageQuota)) {
      return earlier;
    }
    String option = Options.MAX_BILLED_SIZE.key();
    String notice =
        "Reading %s through %s."
            .formatted(
                relation, planner.explain(partitions, limit).replace(option, "-o " + option));
    if (!notice.equals(earlier)) {
      notices.accept(notice);
    }
    return notice;
  }

  /**
   * Whether SQL prints every partition value as it is stored. It would print 1 for {@code hh=01}.
   */
  private boolean keysPrintAlike() {
    return relation instanceof Relation.Table table
        && relation.partitionColumns().stream()
            .noneMatch(key -> key.type().kind() == McType.Kind.CHAR)
        && partitions.stream().allMatch(spec -> table.info().canonical(spec).equals(spec));
  }
}
