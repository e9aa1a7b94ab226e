package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.TimeTravel;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.source.ScanSpec;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** {@code 'connector' = 'maxcompute'}, and the factory of a catalog's tables. */
public final class MaxComputeTableFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  public static final String IDENTIFIER = "maxcompute";

  private final @Nullable CatalogLink catalog;

  public MaxComputeTableFactory() {
    catalog = null;
  }

  public MaxComputeTableFactory(CatalogLink catalog) {
    this.catalog = catalog;
  }

  /** The connector's options, as Flink declares options. */
  public static Set<ConfigOption<?>> connectorOptions() {
    return Options.all().stream()
        .map(
            option ->
                ConfigOptions.key(option.key())
                    .stringType()
                    .noDefaultValue()
                    .withDescription(option.description()))
        .collect(Collectors.toSet());
  }

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  /** None, because the environment or a config file may give any. */
  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Stream.concat(connectorOptions().stream(), TableOptions.FLINK_OPTIONS.stream())
        .collect(Collectors.toSet());
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    // Flink may ask this factory for another connector's temporary table, if it is named under our
    // catalog.
    String connector = context.getCatalogTable().getOptions().get(FactoryUtil.CONNECTOR.key());
    if (context.isTemporary() && connector != null && !connector.equals(IDENTIFIER)) {
      return FactoryUtil.discoverFactory(
              context.getClassLoader(), DynamicTableSourceFactory.class, connector)
          .createDynamicTableSource(context);
    }
    try {
      return source(context, TableOptions.of(context, catalog));
    } catch (OptionException e) {
      return new RefusedTable(e);
    }
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    try {
      TableOptions options = TableOptions.of(context, catalog);
      TimeTravel.refuseWrite(options.settings());
      return MaxComputeTableSink.of(options, context.getCatalogTable(), zone(context));
    } catch (OptionException e) {
      return new RefusedTable(e);
    }
  }

  private static DynamicTableSource source(
      DynamicTableFactory.Context context, TableOptions options) {
    options.refuseHints("a read", List.of(FactoryUtil.SINK_PARALLELISM));
    Settings settings = options.settings();
    Relation relation =
        settings.isSet(Options.QUERY) ? null : Relation.resolve(MaxCompute.connect(settings));
    options.checkDescribes(relation instanceof Relation.Table table ? table.info() : null);
    List<Column> keys = relation == null ? List.of() : relation.partitionColumns();
    checkPartitionKeys(context, keys);
    // A catalog's scan.discovery-interval is only a default. It is left out where the read cannot
    // be a stream.
    if (settings.isDefault(Options.DISCOVERY_INTERVAL)
        && (options.isBatch() || keys.isEmpty() || !TimeTravel.asked(settings).isEmpty())) {
      settings = settings.without(Options.DISCOVERY_INTERVAL);
    }
    ScanSpec scan =
        ScanSpec.of(ScanSpec.settings(settings), relation, fields(context), zone(context));
    if (!options.isBatch()
        && !context.getCatalogTable().getResolvedSchema().getWatermarkSpecs().isEmpty()
        && options.all().get(WatermarkedTableSource.PUSHDOWN)) {
      return new WatermarkedTableSource(scan, options);
    }
    // Flink would prune an old version by the partitions of today.
    return scan.isContinuous()
            || LookupCaching.isConfigured(options.all())
            || !TimeTravel.asked(settings).isEmpty()
        ? new MaxComputeTableSource(scan, options)
        : new PartitionedTableSource(scan, options);
  }

  private static void checkPartitionKeys(DynamicTableFactory.Context context, List<Column> actual) {
    for (String key : context.getCatalogTable().getPartitionKeys()) {
      if (Columns.indexOf(actual, key) < 0) {
        throw new MaxComputeException(
            "Cannot use "
                + context.getObjectIdentifier().asSummaryString()
                + ": it is declared PARTITIONED BY "
                + key
                + ", but the partition keys in MaxCompute are "
                + Columns.names(actual)
                + ".");
      }
    }
  }

  private static RowType fields(DynamicTableFactory.Context context) {
    return (RowType) context.getPhysicalRowDataType().getLogicalType();
  }

  private static ZoneId zone(DynamicTableFactory.Context context) {
    String name = context.getConfiguration().get(TableConfigOptions.LOCAL_TIME_ZONE);
    return name.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
        ? ZoneId.systemDefault()
        : ZoneId.of(name);
  }
}
