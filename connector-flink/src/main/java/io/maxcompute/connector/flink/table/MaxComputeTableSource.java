package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.config.FrontEnd;
import io.maxcompute.connector.common.config.Operation;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.flink.source.MaxComputeLookup;
import io.maxcompute.connector.flink.source.MaxComputeSource;
import io.maxcompute.connector.flink.source.ScanSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsDynamicFiltering;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsRowLevelModificationScan;
import org.apache.flink.table.connector.source.abilities.SupportsStatisticReport;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A table in a SQL query. This class lists partitions while the job runs, as a stream and a lookup
 * need.
 *
 * <p>Flink finds a source's abilities by its type. An ability that a source cannot decline when
 * Flink uses it is therefore added by a subclass.
 */
class MaxComputeTableSource
    implements ScanTableSource,
        LookupTableSource,
        SupportsProjectionPushDown,
        SupportsFilterPushDown,
        SupportsReadingMetadata,
        SupportsRowLevelModificationScan,
        SupportsDynamicFiltering,
        SupportsLimitPushDown,
        SupportsAggregatePushDown,
        SupportsStatisticReport {
  final TableOptions options;
  ScanSpec scan;
  private Set<String> keyLiterals = Set.of();
  private Map<String, DataType> oldKeys;

  MaxComputeTableSource(ScanSpec scan, TableOptions options) {
    this.scan = scan;
    this.options = options;
    oldKeys = ChangedRows.oldKeys(scan.relation(), scan.fields());
  }

  @Override
  public ChangelogMode getChangelogMode() {
    options.checkPlanKeepsHints();
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanTableSource.ScanRuntimeProvider getScanRuntimeProvider(
      ScanTableSource.ScanContext context) {
    MaxComputeSource<RowData> source = source();
    Integer parallelism = options.all().getOptional(FactoryUtil.SOURCE_PARALLELISM).orElse(null);
    // Flink prunes by a join only if the provider is a SourceProvider, which it checks while it
    // optimises. So a billed scan gets its name afterwards.
    if (options.isBatch()
        && scan.pruning().dynamicKeys().isEmpty()
        && PlannerStack.isTranslatingScan()) {
      Optional<String> reason = scan.explainBilling();
      if (reason.isPresent()) {
        return new NamedSourceProvider(
            source, scan.relation() + " over " + reason.get(), parallelism);
      }
    }
    return SourceProvider.of(source, parallelism);
  }

  @Override
  public LookupTableSource.LookupRuntimeProvider getLookupRuntimeProvider(
      LookupTableSource.LookupContext context) {
    options.checkPlanKeepsHints();
    options.refuseHints("a lookup", List.of(FactoryUtil.SOURCE_PARALLELISM));
    // Called only to refuse the options that do not apply to a lookup.
    options.settings().forOperation(FrontEnd.FLINK, Operation.LOOKUP);
    StatementLookups.check(
        options,
        scan.relation() instanceof Relation.Table table ? table.info().id() : null,
        keyLiterals);
    if (scan.pruning().listed() != null) {
      throw new OptionException(
          "Cannot look up in "
              + scan.relation()
              + ": Flink has fixed its partitions, so a reload would miss new ones."
              + " Set 'lookup.cache' = 'FULL' on the table.");
    }
    // Flink 1.20 to 2.3 look up only by whole columns.
    int[] keyFields = Arrays.stream(context.getKeys()).mapToInt(path -> path[0]).toArray();
    return LookupFunctionProvider.of(
        new MaxComputeLookup(
            scan,
            keyFields,
            LookupCaching.trigger(options.all()),
            options.all().get(LookupCaching.FAILURE_TIMEOUT),
            !options.isBatch()));
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] fields, DataType produced) {
    scan = scan.withFields((RowType) produced.getLogicalType());
  }

  /** Flink evaluates every filter again, so these only save work. */
  @Override
  public SupportsFilterPushDown.Result applyFilters(List<ResolvedExpression> filters) {
    FilterPushdown pushed = FilterPushdown.of(scan, filters, options);
    scan = pushed.scan();
    keyLiterals = FilterPushdown.literalsBeside(scan.partitionColumns(), filters);
    return SupportsFilterPushDown.Result.of(pushed.accepted(), filters);
  }

  /**
   * The metadata is the old key, which an UPDATE needs. Flink also calls this just before it merges
   * scans, so the options are noted here.
   */
  @Override
  public Map<String, DataType> listReadableMetadata() {
    options.noteInspected();
    options.checkPlanKeepsHints();
    return oldKeys;
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType produced) {
    if (!keys.isEmpty()) {
      RowType fields = (RowType) produced.getLogicalType();
      List<String> names =
          new ArrayList<>(fields.getFieldNames().subList(0, fields.getFieldCount() - keys.size()));
      names.addAll(keys);
      scan =
          scan.withFields(
              RowType.of(
                  fields.getChildren().toArray(LogicalType[]::new), names.toArray(String[]::new)));
    }
  }

  /** Flink gives the hints of the changed table to its scan, and not to its sink. */
  @Override
  public @Nullable RowLevelModificationScanContext applyRowLevelModificationScan(
      SupportsRowLevelModificationScan.RowLevelModificationType type,
      @Nullable RowLevelModificationScanContext earlier) {
    for (String hint : options.hinted.keySet()) {
      if (!hint.startsWith("scan.") && !hint.equals(Options.STORAGE_QUOTA.key())) {
        throw new OptionException(
            "Cannot use the hint '%s' in this %s: Flink would read by it and change the table without it. Filter with WHERE, or declare a table with that option."
                .formatted(hint, type));
      }
    }
    return earlier;
  }

  /**
   * Flink's planner puts a Scala list into the operator that collects the join's values. A Flink
   * distribution can load it; an application that embeds Flink may not, and must join without
   * pruning.
   */
  @Override
  public List<String> listAcceptedFilterFields() {
    if (scan.isContinuous()
        || MaxComputeTableSource.class.getResource("/scala/collection/Seq.class") == null) {
      return List.of();
    }
    return scan.fields().getFieldNames().stream()
        .filter(name -> Columns.indexOf(scan.partitionColumns(), name) >= 0)
        .toList();
  }

  @Override
  public void applyDynamicFiltering(List<String> keys) {
    scan = scan.withPruning(scan.pruning().withDynamicKeys(keys));
  }

  @Override
  public void applyLimit(long limit) {
    if (!scan.isContinuous()) {
      scan = scan.withLimit(limit);
    }
  }

  @Override
  public boolean applyAggregates(
      List<int[]> groupings, List<AggregateExpression> aggregates, DataType produced) {
    Optional<ScanSpec> narrowed = AggregatePushdown.apply(scan, groupings, aggregates, produced);
    scan = narrowed.orElse(scan);
    return narrowed.isPresent();
  }

  @Override
  public TableStats reportStatistics() {
    return scan.estimate(partition -> true)
        .map(size -> new TableStats(size.rows()))
        .orElse(TableStats.UNKNOWN);
  }

  @Override
  public final DynamicTableSource copy() {
    MaxComputeTableSource copy = withSameScan();
    copy.keyLiterals = keyLiterals;
    copy.oldKeys = oldKeys;
    return copy;
  }

  MaxComputeSource<RowData> source() {
    return MaxComputeSource.of(scan);
  }

  MaxComputeTableSource withSameScan() {
    return new MaxComputeTableSource(scan, options);
  }

  @Override
  public String asSummaryString() {
    return "MaxCompute";
  }
}
