package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.TransportChooser.Choice;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.SplitSizes;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.read.split.UnopenedPartition;
import io.maxcompute.connector.common.read.transport.LazyTunnelPlanner;
import io.maxcompute.connector.common.read.transport.StoragePlanner;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans the splits of one scan, on the transport that {@link TransportChooser} picks. */
public final class ScanPlanner {
  public static final long NO_LIMIT = SplitPlanner.NO_LIMIT;

  private static final Logger LOG = LoggerFactory.getLogger(ScanPlanner.class);

  private final Settings settings;
  private final Relation relation;
  private final TransportChooser chooser;

  /** For a scan of the kind {@link ScanKind#BY_PARTITION}. */
  public ScanPlanner(MaxCompute service, Relation relation, Projection projection) {
    this(service, relation, projection, ScanKind.BY_PARTITION);
  }

  /** For a scan without a filter. */
  public ScanPlanner(MaxCompute service, Relation relation, Projection projection, ScanKind kind) {
    this(service, relation, projection, kind, Pushdown.NONE);
  }

  /** Sends nothing yet. Read each split with {@link Projection#over} it. */
  public ScanPlanner(
      MaxCompute service,
      Relation relation,
      Projection projection,
      ScanKind kind,
      Pushdown pushdown) {
    this.relation = relation;
    settings = service.settings();
    chooser = new TransportChooser(service, relation, projection, kind, pushdown);
  }

  /** The ranges of a split that is not open yet. Any other split is returned as it is. */
  public static List<ReadSplit> open(MaxCompute service, Projection projection, ReadSplit split) {
    return split instanceof UnopenedPartition partition
        ? LazyTunnelPlanner.open(service, projection.download(), partition)
        : List.of(split);
  }

  /** The transport that {@link #plan} would try. This opens no session and runs no SQL. */
  public Transport transport(List<PartitionSpec> partitions, long limit) {
    return chooser.choose(partitions, limit).planner().transport();
  }

  /**
   * Whether counting the rows would mean reading them. The engine's tasks should then count them
   * instead.
   */
  public boolean countsByReading(List<PartitionSpec> partitions) {
    return chooser.choose(partitions, NO_LIMIT).planner() instanceof StoragePlanner storage
        && storage.countsByReading();
  }

  /** As {@link #transport}, with the reason, for the engine's plan. */
  public String explain(List<PartitionSpec> partitions, long limit) {
    return chooser.choose(partitions, limit).toString();
  }

  /** As {@link #explain}, followed by the SELECT or the filter that would be sent. */
  public String explainInFull(List<PartitionSpec> partitions, long limit) {
    Choice choice = chooser.choose(partitions, limit);
    String sent = choice.planner().explain(partitions, limit);
    return choice + (sent.isEmpty() ? "" : ". Sends: " + sent);
  }

  /** As {@link SplitPlanner#plan}, with one line in the log. */
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    List<ReadSplit> splits = planQuietly(partitions, limit, parallelism);
    log(chooser.choose(partitions, limit), partitions.size(), splits);
    return splits;
  }

  /**
   * One row of each partition that holds the least or the greatest value of a key. Over Tunnel, the
   * walk from each end stops at the first partition with rows.
   */
  public List<ReadSplit> planBounds(List<PartitionSpec> partitions, List<KeyBound> bounds) {
    Map<PartitionSpec, List<ReadSplit>> tried = new LinkedHashMap<>();
    for (KeyBound bound : bounds) {
      for (PartitionSpec partition : bound.fromItsEnd(partitions)) {
        if (!tried
            .computeIfAbsent(partition, unused -> planQuietly(List.of(partition), 1, 1))
            .isEmpty()) {
          break;
        }
      }
    }
    List<ReadSplit> splits = tried.values().stream().flatMap(List::stream).toList();
    log(chooser.choose(List.of(), 1), tried.size(), splits);
    return splits;
  }

  /** Groups splits into tasks, in order, so that tiny partitions share one. */
  public List<List<ReadSplit>> pack(List<ReadSplit> splits, int parallelism) {
    return SplitSizes.pack(settings, splits, parallelism);
  }

  List<ReadSplit> planQuietly(List<PartitionSpec> partitions, long limit, int parallelism) {
    if (limit <= 0) {
      return List.of();
    }
    while (true) {
      SplitPlanner planner = chooser.choose(partitions, limit).planner();
      try {
        return planner.plan(partitions, limit, parallelism);
      } catch (MaxComputeException e) {
        if (!chooser.fallsBack(planner, e)) {
          throw e;
        }
      }
    }
  }

  private void log(Choice choice, int partitions, List<ReadSplit> splits) {
    boolean counted = splits.stream().allMatch(split -> split.rowCount().isPresent());
    LOG.info(
        "Planned the read of {} over {}: partitions={}, rows={}, splits={}",
        relation,
        choice,
        relation.partitionColumns().isEmpty() ? 0 : partitions,
        counted ? ReadSplit.countRows(splits) : "unknown",
        splits.size());
  }
}
