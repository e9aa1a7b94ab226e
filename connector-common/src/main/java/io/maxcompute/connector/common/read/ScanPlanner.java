package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.SplitSizes;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.read.transport.QueryResultPlanner;
import io.maxcompute.connector.common.read.transport.SqlPlanner;
import io.maxcompute.connector.common.read.transport.TunnelPlanner;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the transport of one scan, and plans its splits there. */
public final class ScanPlanner {
  public static final long NO_LIMIT = SplitPlanner.NO_LIMIT;

  private static final Logger LOG = LoggerFactory.getLogger(ScanPlanner.class);

  /**
   * @param reason completes the log's line after the transport's name
   */
  private record Choice(SplitPlanner planner, String reason) {}

  private final MaxCompute service;
  private final Relation relation;
  private final List<Column> columns;
  private volatile Choice choice;

  /** Sends nothing yet. */
  public ScanPlanner(MaxCompute service, Relation relation, Projection projection) {
    this.service = service;
    this.relation = relation;
    columns = projection.download();
    FormatChoice.of(service.settings(), columns);
    choice = firstChoice();
  }

  /** As {@link SplitPlanner#plan}, with one line in the log. */
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    List<ReadSplit> splits = planQuietly(partitions, limit, parallelism);
    boolean counted = splits.stream().allMatch(split -> split.rowCount().isPresent());
    LOG.info(
        "Planned the read of {} over {}{}: partitions={}, rows={}, splits={}",
        relation,
        choice.planner().transport(),
        choice.reason(),
        relation.partitionColumns().isEmpty() ? 0 : partitions.size(),
        counted ? ReadSplit.countRows(splits) : "unknown",
        splits.size());
    return splits;
  }

  /** Groups splits into tasks, in order, so that tiny partitions share one. */
  public List<List<ReadSplit>> pack(List<ReadSplit> splits, int parallelism) {
    return SplitSizes.pack(service.settings(), splits, parallelism);
  }

  List<ReadSplit> planQuietly(List<PartitionSpec> partitions, long limit, int parallelism) {
    if (limit <= 0) {
      return List.of();
    }
    SplitPlanner planner = choice.planner();
    try {
      return planner.plan(partitions, limit, parallelism);
    } catch (ServiceException e) {
      choice = afterRefusal(planner, e).orElseThrow(() -> e);
      return choice.planner().plan(partitions, limit, parallelism);
    }
  }

  private Choice firstChoice() {
    if (relation instanceof Relation.Result result) {
      return new Choice(new QueryResultPlanner(service.settings(), result.session(), columns), "");
    }
    TableInfo table = ((Relation.Table) relation).info();
    return table.kind().isDownloadable() || table.kind() == TableInfo.Kind.TRANSACTIONAL
        ? new Choice(new TunnelPlanner(service, table, columns), "")
        : sql(table, "Tunnel cannot download this kind of table");
  }

  /**
   * The vendor's sources disagree on whether Tunnel downloads a transactional table, and name no
   * code for a refusal.
   */
  private Optional<Choice> afterRefusal(SplitPlanner refused, ServiceException refusal) {
    return refused.transport() == Transport.TUNNEL
            && relation instanceof Relation.Table table
            && table.info().kind() == TableInfo.Kind.TRANSACTIONAL
            && refusal.kind() == Failure.PERMANENT
            && !refusal.isNotFound()
        ? Optional.of(sql(table.info(), "Tunnel answered " + refusal.code()))
        : Optional.empty();
  }

  private Choice sql(TableInfo table, String reason) {
    return new Choice(
        new SqlPlanner(service, table, columns), ", which is billed, because " + reason);
  }
}
