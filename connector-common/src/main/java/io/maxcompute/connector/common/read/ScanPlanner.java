package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.PartitionSizes;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.SplitSizes;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.read.split.UnopenedPartition;
import io.maxcompute.connector.common.read.transport.LazyTunnelPlanner;
import io.maxcompute.connector.common.read.transport.QueryResultPlanner;
import io.maxcompute.connector.common.read.transport.SqlPlanner;
import io.maxcompute.connector.common.read.transport.StoragePlanner;
import io.maxcompute.connector.common.read.transport.TunnelPlanner;
import io.maxcompute.connector.common.service.Downloads;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the transport of one scan, and plans its splits there. */
public final class ScanPlanner {
  public static final long NO_LIMIT = SplitPlanner.NO_LIMIT;

  private static final Logger LOG = LoggerFactory.getLogger(ScanPlanner.class);

  /** Under a LIMIT, so few sessions are cheaper than the listing that would put them off. */
  private static final int FEW_PARTITIONS = 8;

  /**
   * @param reason follows the transport's name in the log and the plan
   */
  private record Choice(SplitPlanner planner, String reason) {
    @Override
    public String toString() {
      return planner.transport() + reason;
    }
  }

  /** The ways to read one table. Each keeps what it has opened. */
  private record Planners(
      TableInfo table,
      PartitionSizes sizes,
      TunnelPlanner tunnel,
      SplitPlanner lazyTunnel,
      SplitPlanner sql,
      SplitPlanner shortCut,
      StoragePlanner storage) {}

  private final MaxCompute service;
  private final Settings settings;
  private final Relation relation;
  private final Projection projection;
  private final ScanKind kind;
  private final Pushdown pushdown;
  private final @Nullable Planners planners;
  private volatile @Nullable String tunnelRefusal;
  private volatile @Nullable String storageRefusal;
  private volatile boolean shortCutFailed;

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
    this.pushdown = pushdown;
    this.service = service;
    this.relation = relation;
    this.projection = projection;
    this.kind = kind;
    settings = service.settings();
    FormatChoice.of(settings, projection.download());
    planners = relation instanceof Relation.Table table ? planners(table.info()) : null;
  }

  /** The ranges of a split that is not open yet. Any other split is returned as it is. */
  public static List<ReadSplit> open(MaxCompute service, Projection projection, ReadSplit split) {
    return split instanceof UnopenedPartition partition
        ? LazyTunnelPlanner.open(service, projection.download(), partition)
        : List.of(split);
  }

  /** The transport that {@link #plan} would try. This opens no session and runs no SQL. */
  public Transport transport(List<PartitionSpec> partitions, long limit) {
    return choose(partitions, limit).planner().transport();
  }

  /**
   * Whether a count of the rows would read them all, which is better left to the engine's tasks.
   */
  public boolean countsByReading(List<PartitionSpec> partitions) {
    return choose(partitions, NO_LIMIT).planner() instanceof StoragePlanner storage
        && storage.countsByReading();
  }

  /** As {@link #transport}, with the reason, for the engine's plan. */
  public String explain(List<PartitionSpec> partitions, long limit) {
    return choose(partitions, limit).toString();
  }

  /** As {@link #explain}, followed by the SELECT or the filter that would be sent. */
  public String explainInFull(List<PartitionSpec> partitions, long limit) {
    Choice choice = choose(partitions, limit);
    String sent = choice.planner().explain(partitions, limit);
    return choice + (sent.isEmpty() ? "" : ". Sends: " + sent);
  }

  /** As {@link SplitPlanner#plan}, with one line in the log. */
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    List<ReadSplit> splits = planQuietly(partitions, limit, parallelism);
    log(choose(partitions, limit), partitions.size(), splits);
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
    log(choose(List.of(), 1), tried.size(), splits);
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
      SplitPlanner planner = choose(partitions, limit).planner();
      try {
        return planner.plan(partitions, limit, parallelism);
      } catch (MaxComputeException e) {
        if (!fallsBack(planner, e)) {
          throw e;
        }
      }
    }
  }

  private Planners planners(TableInfo table) {
    if (needsSql(table) && settings.get(Options.SCAN_MODE) == Options.ScanMode.TUNNEL) {
      throw new OptionException(
          "Cannot read %s with scan.mode=tunnel: only SQL can read this kind of table (%s), and that is billed. Set scan.mode=auto for this read."
              .formatted(relation, table.version() == null ? table.kind() : "an old version"));
    }
    if (settings.get(Options.SCAN_MODE) == Options.ScanMode.STORAGE
        && !settings.isSet(Options.STORAGE_QUOTA)) {
      throw new OptionException(
          "Cannot read %s with scan.mode=storage: the Storage API needs a quota. Set 'storage.quota', for example to pay-as-you-go."
              .formatted(table.id()));
    }
    List<Column> selected = projection.withKeys().download();
    PartitionSizes sizes = new PartitionSizes(service, table);
    TunnelPlanner tunnel = new TunnelPlanner(service, table, projection.download());
    return new Planners(
        table,
        sizes,
        tunnel,
        new LazyTunnelPlanner(settings, table, projection.download(), tunnel, sizes),
        new SqlPlanner(service, table, selected, pushdown.filter(), false),
        new SqlPlanner(service, table, selected, pushdown.filter(), true),
        new StoragePlanner(
            service,
            table,
            selected,
            pushdown.filter(),
            new StoragePlanner.Needs(
                kind.needsCounts(), kind.keepsPartitionsApart(), pushdown.microseconds()),
            sizes));
  }

  private Choice choose(List<PartitionSpec> partitions, long limit) {
    if (planners == null) {
      return new Choice(
          new QueryResultPlanner(
              settings, ((Relation.Result) relation).session(), projection.download()),
          "");
    }
    Options.ScanMode mode = settings.get(Options.SCAN_MODE);
    String quota = settings.find(Options.STORAGE_QUOTA).orElse(null);
    if (quota == null
        || kind == ScanKind.OF_A_WRITE
        || mode == Options.ScanMode.TUNNEL
        || mode == Options.ScanMode.SQL) {
      return tunnelOrSql(planners, partitions, limit);
    }
    String obstacle = planners.storage().obstacle(partitions).orElse(storageRefusal);
    if (obstacle == null) {
      return new Choice(planners.storage(), ", which is billed to the quota " + quota);
    } else if (mode == Options.ScanMode.STORAGE) {
      throw new OptionException(
          "Cannot read %s with scan.mode=storage: %s. Set scan.mode=auto for this read."
              .formatted(relation, obstacle));
    }
    Choice other = tunnelOrSql(planners, partitions, limit);
    return new Choice(other.planner(), other.reason() + " (not the Storage API: " + obstacle + ")");
  }

  private Choice tunnelOrSql(Planners planners, List<PartitionSpec> partitions, long limit) {
    if (needsSql(planners.table())) {
      return billed(
          planners.sql(),
          "Tunnel cannot download "
              + (planners.table().version() == null ? "this kind of table" : "an old version"));
    }
    if (settings.get(Options.SCAN_MODE) == Options.ScanMode.SQL) {
      return billed(planners.sql(), "scan.mode=sql");
    }
    if (tunnelRefusal != null) {
      return billed(planners.sql(), "Tunnel answered " + tunnelRefusal);
    }
    boolean overLimit = partitions.size() > Downloads.SESSIONS_PER_FIVE_MINUTES;
    if (overLimit && limit == NO_LIMIT && mayTakeShortCut(planners.table(), partitions)) {
      long stored = planners.sizes().of(partitions).stream().mapToLong(StoredSize::bytes).sum();
      if (stored <= settings.get(Options.MAX_BILLED_SIZE)) {
        return new Choice(
            planners.shortCut(),
            String.format(
                Locale.ROOT,
                ", which is billed for up to %,d stored bytes, because Tunnel would wait %d minutes for the sessions of %d partitions (scan.max-billed-size=0 turns this off)",
                stored,
                (partitions.size() - 1) / Downloads.SESSIONS_PER_FIVE_MINUTES * 5,
                partitions.size()));
      }
    }
    boolean lazy =
        kind.opensSplits()
            && limit == NO_LIMIT
            && (overLimit
                || (kind == ScanKind.BATCH_UNDER_LIMIT && partitions.size() > FEW_PARTITIONS));
    boolean limited = limit != NO_LIMIT || kind == ScanKind.BATCH_UNDER_LIMIT;
    return new Choice(
        lazy ? planners.lazyTunnel() : planners.tunnel(),
        overLimit && limited && settings.get(Options.SCAN_MODE) == Options.ScanMode.AUTO
            ? ", because its LIMIT may end it early. If not, it waits 5 minutes after each %d partitions (scan.mode=sql avoids that, and is billed)"
                .formatted(Downloads.SESSIONS_PER_FIVE_MINUTES)
            : "");
  }

  private boolean mayTakeShortCut(TableInfo table, List<PartitionSpec> partitions) {
    return kind.mayTakeShortCut()
        && !shortCutFailed
        && settings.get(Options.SCAN_MODE) == Options.ScanMode.AUTO
        && settings.get(Options.MAX_BILLED_SIZE) > 0
        && partitions.stream().allMatch(table::hasTypedValues);
  }

  /** Notes a failure that another transport may not meet, and returns whether there is one. */
  private boolean fallsBack(SplitPlanner failed, MaxComputeException failure) {
    if (planners == null) {
      return false;
    }
    if (failed == planners.storage()) {
      if (settings.get(Options.SCAN_MODE) != Options.ScanMode.AUTO
          || !(failure instanceof ServiceException refusal && meansUnavailable(refusal))) {
        return false;
      }
      storageRefusal = refusal.problem();
      return true;
    }
    if (failed == planners.shortCut()) {
      service.checkCancelled("read " + relation);
      LOG.info(
          "Reading {} over Tunnel after all, which waits for its sessions. {}",
          relation,
          failure.getMessage());
      shortCutFailed = true;
      return true;
    }
    // The vendor's sources disagree on whether Tunnel downloads a transactional table, and name no
    // code for a refusal.
    if (failed.transport() == Transport.TUNNEL
        && planners.table().kind() == TableInfo.Kind.TRANSACTIONAL
        && settings.get(Options.SCAN_MODE) != Options.ScanMode.TUNNEL
        && failure instanceof ServiceException refusal
        && refusal.kind() == Failure.PERMANENT
        && !refusal.isNotFound()) {
      tunnelRefusal = refusal.code();
      return true;
    }
    return false;
  }

  /**
   * No source gives the codes for a Storage API that is off, so any lasting refusal counts. A real
   * lack of rights shows again on the next transport.
   */
  private static boolean meansUnavailable(ServiceException failure) {
    return switch (failure.kind()) {
      case PERMANENT -> failure.status() != 401;
      case GARBLED, UNREACHABLE, UNREACHABLE_FROM_WORKER -> true;
      default -> false;
    };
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

  private static boolean needsSql(TableInfo table) {
    return !table.kind().isDownloadable() && table.kind() != TableInfo.Kind.TRANSACTIONAL;
  }

  private static Choice billed(SplitPlanner planner, String reason) {
    return new Choice(planner, ", which is billed, because " + reason);
  }
}
