package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.config.FrontEnd;
import io.maxcompute.connector.common.config.Operation;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.read.KeyBound;
import io.maxcompute.connector.common.read.PartitionWatcher;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Pushdown;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanEstimate;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.TimeTravel;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.flink.convert.DeclaredSchema;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.table.connector.source.DynamicFilteringData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What a job reads. Making one sends nothing, so it is safe under EXPLAIN.
 *
 * @param relation null for a {@code query} that is to run when the job does
 * @param fields what each row holds
 * @param counts whether to emit rows of one BIGINT that add up to the number of rows
 * @param bounds the MIN and MAX of partition keys that the query asks for, one for each field. Only
 *     the partitions that can hold them are read
 * @param rowFilter the conditions to send with the read. Flink applies them again
 */
public record ScanSpec(
    Settings settings,
    @Nullable Relation relation,
    RowType fields,
    ZoneId zone,
    PartitionPruning pruning,
    long limit,
    boolean counts,
    List<KeyBound> bounds,
    Filter rowFilter)
    implements Serializable {

  /** The settings of a scan, which is a stream if it looks for new partitions. */
  public static Settings settings(Settings given) {
    return given.forOperation(
        FrontEnd.FLINK,
        given.isSet(Options.DISCOVERY_INTERVAL) ? Operation.STREAM_READ : Operation.BATCH_READ);
  }

  /** Every row. Refuses fields that disagree with the relation. */
  public static ScanSpec of(
      Settings settings, @Nullable Relation present, RowType fields, ZoneId zone) {
    TimeTravel.check(settings);
    Relation relation = present == null ? null : TimeTravel.apply(present, settings, zone);
    ScanSpec scan =
        new ScanSpec(
            settings,
            relation,
            fields,
            zone,
            PartitionPruning.NONE,
            ScanPlanner.NO_LIMIT,
            false,
            List.of(),
            Filter.ALL);
    if (relation != null) {
      DeclaredSchema.checkReadable(fields, relation);
    }
    if (scan.isContinuous()) {
      if (relation == null) {
        throw new OptionException(
            "Option 'scan.discovery-interval' follows a table's partitions, and does not go with 'query'.");
      }
      // Made only for its checks, so that a table which cannot be streamed fails at planning.
      new PartitionWatcher(MaxCompute.connect(settings), relation);
    }
    return scan;
  }

  public ScanSpec withFields(RowType projected) {
    return new ScanSpec(
        settings, relation, projected, zone, pruning, limit, counts, bounds, rowFilter);
  }

  public ScanSpec withPruning(PartitionPruning narrower) {
    return new ScanSpec(
        settings, relation, fields, zone, narrower, limit, counts, bounds, rowFilter);
  }

  public ScanSpec withLimit(long rows) {
    return new ScanSpec(settings, relation, fields, zone, pruning, rows, counts, bounds, rowFilter);
  }

  public ScanSpec withRowFilter(Filter filter) {
    return new ScanSpec(settings, relation, fields, zone, pruning, limit, counts, bounds, filter);
  }

  /** Whether the scan may go by a transport that takes filters. This only reads metadata. */
  public boolean takesRowFilters() {
    if (!(relation instanceof Relation.Table) || isContinuous()) {
      return false;
    }
    MaxCompute service = MaxCompute.connect(settings);
    return new ScanPlanner(service, relation, Projection.of(relation, List.of()), ScanKind.BATCH)
            .transport(pruning.select(service, relation, partition -> true), ScanPlanner.NO_LIMIT)
        != Transport.TUNNEL;
  }

  public ScanSpec counting() {
    return new ScanSpec(
        settings, relation, new RowType(List.of()), zone, pruning, limit, true, bounds, rowFilter);
  }

  /** {@code produced} has a field for each bound. */
  public ScanSpec bounding(List<KeyBound> wanted, RowType produced) {
    return new ScanSpec(
        settings, relation, produced, zone, pruning, limit, false, List.copyOf(wanted), rowFilter);
  }

  /** Keeps the partitions that can join. */
  Predicate<PartitionSpec> joining(DynamicFilteringData data) {
    return pruning.joining(data, partitionColumns());
  }

  public List<Column> partitionColumns() {
    return relation == null ? List.of() : relation.partitionColumns();
  }

  public boolean isContinuous() {
    return settings.isSet(Options.DISCOVERY_INTERVAL);
  }

  /** The size after pruning, from metadata alone. Empty when that cannot be known yet. */
  public Optional<ScanEstimate> estimate(Predicate<PartitionSpec> filter) {
    if (relation == null || isContinuous()) {
      return Optional.empty();
    }
    if (!bounds.isEmpty()) {
      return Optional.of(new ScanEstimate(bounds.size(), 1));
    }
    MaxCompute service = MaxCompute.connect(settings);
    return ScanEstimate.of(
            service, relation, projection(relation), pruning.select(service, relation, filter))
        .map(
            all ->
                all.rows() <= limit
                    ? all
                    : new ScanEstimate(limit, all.bytes() / all.rows() * limit));
  }

  /**
   * Why the scan will be billed and what it sends, unless it goes over Tunnel. This only reads
   * metadata.
   */
  public Optional<String> explainBilling() {
    if (!(relation instanceof Relation.Table)) {
      return Optional.empty();
    }
    MaxCompute service = MaxCompute.connect(settings);
    ScanPlanner planner =
        new ScanPlanner(
            service,
            relation,
            projection(relation),
            ScanKind.BATCH,
            new Pushdown(rowFilter, false));
    List<PartitionSpec> partitions = pruning.select(service, relation, partition -> true);
    long rows = areBoundsDecidedBy(partitions) ? 1 : limit;
    return planner.transport(partitions, rows) != Transport.TUNNEL
        ? Optional.of(planner.explainInFull(partitions, rows))
        : Optional.empty();
  }

  /** Runs the query if there is one, and plans the partitions that are left. */
  List<MaxComputeSplit> plan(
      MaxCompute service, ScanKind kind, Predicate<PartitionSpec> filter, int parallelism) {
    Relation known = relation == null ? Relation.resolve(service) : relation;
    if (relation == null) {
      DeclaredSchema.checkReadable(fields, known);
    }
    List<Column> resultColumns = relation == null ? known.columns() : List.of();
    ScanPlanner planner =
        new ScanPlanner(service, known, projection(known), kind, new Pushdown(rowFilter, false));
    List<PartitionSpec> partitions = pruning.select(service, known, filter);
    List<ReadSplit> splits =
        areBoundsDecidedBy(partitions)
            ? planner.planBounds(partitions, bounds)
            : planner.plan(partitions, limit, parallelism);
    return splits.stream().map(split -> new MaxComputeSplit(split, resultColumns)).toList();
  }

  /** The ranges of a partition whose session is not open yet. */
  List<MaxComputeSplit> open(MaxCompute service, MaxComputeSplit unopened) {
    return ScanPlanner.open(service, projection(unopened), unopened.split()).stream()
        .map(split -> new MaxComputeSplit(split, List.of()))
        .toList();
  }

  private boolean areBoundsDecidedBy(List<PartitionSpec> partitions) {
    return !bounds.isEmpty() && bounds.stream().allMatch(bound -> bound.isDecidedBy(partitions));
  }

  Projection projection(Relation known) {
    return Projection.of(
        known,
        bounds.isEmpty()
            ? fields.getFieldNames().stream().map(RowChange::columnOf).toList()
            : bounds.stream().map(bound -> bound.key().name()).toList());
  }

  Projection projection(MaxComputeSplit range) {
    if (relation != null) {
      return projection(relation).over(range.split());
    }
    RowRange split = (RowRange) range.split();
    Relation result =
        new Relation.Result(
            new DownloadSession(
                split.source(), split.sessionId(), split.end(), range.resultColumns()));
    // The split may come from the savepoint of a job that declared other fields.
    DeclaredSchema.checkReadable(fields, result);
    return projection(result);
  }
}
