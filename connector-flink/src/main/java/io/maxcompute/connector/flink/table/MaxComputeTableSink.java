package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.statement.RowStatement;
import io.maxcompute.connector.common.write.statement.ServiceChange;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import io.maxcompute.connector.flink.convert.DeclaredSchema;
import io.maxcompute.connector.flink.sink.MaxComputeSink;
import io.maxcompute.connector.flink.sink.SinkSpec;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.StagedTable;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsDeletePushDown;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Collects what the statement says about a write. The table is described when it is first needed.
 */
class MaxComputeTableSink
    implements DynamicTableSink,
        SupportsPartitioning,
        SupportsOverwrite,
        SupportsTruncate,
        SupportsRowLevelDelete,
        SupportsRowLevelUpdate,
        SupportsStaging {
  private final TableOptions options;
  private final Settings settings;
  private final ResolvedCatalogTable declared;
  private final ZoneId zone;
  private @Nullable TableInfo table;
  private PartitionSpec partition = PartitionSpec.NONE;
  private WriteMode mode = WriteMode.APPEND;
  private boolean updating;
  private @Nullable ServiceChange inService;
  private @Nullable ChangedRows changed;

  private static final class TakingDeleteFilters extends MaxComputeTableSink
      implements SupportsDeletePushDown {
    TakingDeleteFilters(TableOptions options, ResolvedCatalogTable declared, ZoneId zone) {
      super(options, declared, zone);
    }

    @Override
    public boolean applyDeleteFilters(List<ResolvedExpression> filters) {
      super.inService = DeletePushdown.of(super.settings, super.table(), filters).orElse(null);
      return super.inService != null;
    }

    @Override
    public Optional<Long> executeDeletion() {
      Objects.requireNonNull(super.inService).run(MaxCompute.connect(super.settings));
      return Optional.empty();
    }
  }

  /**
   * Flink crashes when it offers a sink a DELETE's condition on a field of a ROW. A keyed table
   * with such a column therefore deletes only row by row.
   */
  static MaxComputeTableSink of(TableOptions options, ResolvedCatalogTable declared, ZoneId zone) {
    ResolvedSchema schema = declared.getResolvedSchema();
    boolean hasRow =
        schema.getColumnDataTypes().stream().anyMatch(type -> holdsRow(type.getLogicalType()));
    return hasRow && schema.getPrimaryKey().isPresent()
        ? new MaxComputeTableSink(options, declared, zone)
        : new TakingDeleteFilters(options, declared, zone);
  }

  private static boolean holdsRow(LogicalType type) {
    return type instanceof RowType
        || type.getChildren().stream().anyMatch(MaxComputeTableSink::holdsRow);
  }

  private MaxComputeTableSink(TableOptions options, ResolvedCatalogTable declared, ZoneId zone) {
    this.options = options;
    this.declared = declared;
    this.zone = zone;
    settings = options.settings();
    if (settings.isSet(Options.QUERY)) {
      throw new OptionException("Cannot write to a 'query'. Give a 'table'.");
    }
    options.refuseHints(
        "a write", List.of(FactoryUtil.SOURCE_PARALLELISM, WatermarkedTableSource.PUSHDOWN));
    options.refuseHints("a write", LookupCaching.OPTIONS);
    options.checkPlanKeepsHints();
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    WriteSpec spec = spec();
    if (!UpsertSpec.appliesTo(spec) || requested.containsOnly(RowKind.INSERT)) {
      return ChangelogMode.insertOnly();
    }
    if (!DeclaredKey.isDeclared(declared.getResolvedSchema(), spec)) {
      throw DeclaredKey.refused(
          spec, "the query updates its rows, and with no key declared one could delete another");
    }
    updating = true;
    return ChangelogMode.newBuilder()
        .addContainedKind(RowKind.INSERT)
        .addContainedKind(RowKind.UPDATE_AFTER)
        .addContainedKind(RowKind.DELETE)
        .build();
  }

  @Override
  public DynamicTableSink.SinkRuntimeProvider getSinkRuntimeProvider(
      DynamicTableSink.Context context) {
    WriteSpec spec = spec();
    RowType fields =
        (RowType) declared.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
    if (changed != null) {
      DeclaredSchema.checkWritable(
          fields, spec.table(), Columns.concat(changed.change().key(), spec.dynamicColumns()));
      return provider(
          new SinkSpec(
              settings,
              spec.changing(changed.change()).withNullPartition(settings),
              changed.fields(),
              changed.change().updated(),
              zone));
    }
    List<String> assigned =
        context
            .getTargetColumns()
            .filter(paths -> paths.length > 0)
            .map(this::columnNames)
            .orElse(fields.getFieldNames());
    SinkSpec target = SinkSpec.of(settings, spec, fields, assigned, zone);
    if (target.upserts()
        && !DeclaredKey.isDeclared(declared.getResolvedSchema(), spec)
        && target.isPartial()) {
      throw DeclaredKey.refused(spec, "an upsert of some columns needs its key declared");
    }
    if (updating && target.isPartial()) {
      checkClearable(target);
    }
    return provider(target);
  }

  private DynamicTableSink.SinkRuntimeProvider provider(SinkSpec target) {
    Integer parallelism = options.all().getOptional(FactoryUtil.SINK_PARALLELISM).orElse(null);
    return SinkV2Provider.of(MaxComputeSink.of(target), parallelism);
  }

  @Override
  public void applyStaticPartition(Map<String, String> values) {
    partition = PartitionSpec.of(values);
  }

  /** Flink's rule is that an overwrite replaces only the partitions that get rows. */
  @Override
  public void applyOverwrite(boolean overwrite) {
    mode = overwrite ? WriteMode.OVERWRITE_DYNAMIC : WriteMode.APPEND;
  }

  @Override
  public void executeTruncation() {
    mode = WriteMode.OVERWRITE;
    WriteSpec spec = spec();
    MaxCompute service = MaxCompute.connect(settings);
    if (spec.table().isPartitioned()) {
      service
          .ddl()
          .truncatePartitions(
              spec.table().id(), service.partitions().list(spec.table(), spec.fixed()));
    } else {
      service.ddl().truncate(spec.table().id());
    }
  }

  @Override
  public SupportsRowLevelDelete.RowLevelDeleteInfo applyRowLevelDelete(
      @Nullable RowLevelModificationScanContext context) {
    return change(RowStatement.DELETE, List.of());
  }

  /** Flink does not show a connector the SET clause, so it cannot run in MaxCompute. */
  @Override
  public SupportsRowLevelUpdate.RowLevelUpdateInfo applyRowLevelUpdate(
      List<org.apache.flink.table.catalog.Column> updated,
      @Nullable RowLevelModificationScanContext context) {
    return change(RowStatement.UPDATE, updated);
  }

  private ChangedRows change(
      RowStatement statement, List<org.apache.flink.table.catalog.Column> updated) {
    if (table().kind() != TableInfo.Kind.DELTA) {
      throw statement.refusal(table());
    }
    changed = ChangedRows.of(table(), declared.getResolvedSchema(), updated);
    return changed;
  }

  @Override
  public StagedTable applyStaging(SupportsStaging.StagingContext context) {
    if (options.catalog == null) {
      throw new MaxComputeException(
          "Cannot create "
              + TableId.of(settings)
              + " from a query outside a MaxCompute catalog. Use CREATE CATALOG.");
    }
    MaxComputeStagedTable created =
        MaxComputeStagedTable.of(settings, declared, context.getStagingPurpose());
    table = created.unfinished();
    return created;
  }

  @Override
  public DynamicTableSink copy() {
    MaxComputeTableSink copy = of(options, declared, zone);
    copy.updating = updating;
    copy.inService = inService;
    copy.changed = changed;
    copy.table = table;
    copy.partition = partition;
    copy.mode = mode;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "MaxCompute";
  }

  private WriteSpec spec() {
    return WriteSpec.of(settings, table(), partition, mode);
  }

  private TableInfo table() {
    if (table == null) {
      table = MaxCompute.connect(settings).tables().describe(TableId.of(settings));
      options.checkDescribes(table);
    }
    return table;
  }

  private List<String> columnNames(int[][] paths) {
    List<String> all = declared.getResolvedSchema().getColumnNames();
    List<String> physical =
        DataType.getFieldNames(declared.getResolvedSchema().toPhysicalRowDataType());
    return Arrays.stream(paths).map(path -> all.get(path[0])).filter(physical::contains).toList();
  }

  private static void checkClearable(SinkSpec target) {
    for (Column column : target.valueColumns()) {
      if (!column.nullable()) {
        throw new MaxComputeException(
            ("Cannot upsert into some columns of %s: the query can retract a row, which sets them to"
                    + " NULL, but %s is NOT NULL. List every column, or use a query that only inserts.")
                .formatted(target, column.name()));
      }
    }
  }
}
