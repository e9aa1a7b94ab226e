package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.PartitionSizes;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.Transport;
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
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the transport of one scan, and remembers the refusals that rule one out. */
final class TransportChooser {
  private static final Logger LOG = LoggerFactory.getLogger(TransportChooser.class);

  /**
   * Up to this many partitions, opening all their sessions is cheaper than the listing that lazy
   * planning needs.
   */
  private static final int FEW_PARTITIONS = 8;

  /**
   * @param reason follows the transport's name in the log and the plan
   */
  record Choice(SplitPlanner planner, String reason) {
    @Override
    public String toString() {
      return planner.transport() + reason;
    }
  }

  /**
   * The planners for one table. Each remembers its sessions, so that planning again opens no new
   * ones.
   */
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

  /** Null for the result of a query, which has only one transport. */
  private final @Nullable Planners planners;

  private volatile @Nullable String tunnelRefusal;
  private volatile @Nullable String storageRefusal;
  private volatile boolean shortCutFailed;

  /** Refuses options that do not fit the relation. Sends nothing. */
  TransportChooser(
      MaxCompute service,
      Relation relation,
      Projection projection,
      ScanKind kind,
      Pushdown pushdown) {
    this.service = service;
    this.relation = relation;
    this.projection = projection;
    this.kind = kind;
    settings = service.settings();
    // This refuses tunnel.format=arrow for columns that Arrow cannot carry, before any task starts.
    FormatChoice.of(settings, projection.download());
    planners = relation instanceof Relation.Table table ? planners(table.info(), pushdown) : null;
  }

  Choice choose(List<PartitionSpec> partitions, long limit) {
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

  /**
   * Returns whether another transport is worth trying after this failure. If so, the failed one is
   * not chosen again.
   */
  boolean fallsBack(SplitPlanner failed, MaxComputeException failure) {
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

  private Planners planners(TableInfo table, Pushdown pushdown) {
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
    if (overLimit
        && limit == SplitPlanner.NO_LIMIT
        && mayTakeShortCut(planners.table(), partitions)) {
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
            && limit == SplitPlanner.NO_LIMIT
            && (overLimit
                || (kind == ScanKind.BATCH_UNDER_LIMIT && partitions.size() > FEW_PARTITIONS));
    boolean limited = limit != SplitPlanner.NO_LIMIT || kind == ScanKind.BATCH_UNDER_LIMIT;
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

  private static boolean needsSql(TableInfo table) {
    return !table.kind().isDownloadable() && table.kind() != TableInfo.Kind.TRANSACTIONAL;
  }

  private static Choice billed(SplitPlanner planner, String reason) {
    return new Choice(planner, ", which is billed, because " + reason);
  }
}
