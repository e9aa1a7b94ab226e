package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.config.SettingsBuilder;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.FlinkSettings;
import io.maxcompute.connector.flink.source.Scan;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectPath;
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

  private static final List<ConfigOption<?>> FLINK_OPTIONS =
      Stream.concat(
              Stream.<ConfigOption<?>>of(
                  FactoryUtil.CONNECTOR,
                  FactoryUtil.SINK_PARALLELISM,
                  FactoryUtil.SOURCE_PARALLELISM),
              LookupCaching.OPTIONS.stream())
          .toList();

  private final @Nullable Settings catalog;
  private final Function<ObjectPath, TableId> names;

  public MaxComputeTableFactory() {
    catalog = null;
    names =
        path -> {
          throw new IllegalStateException("Only a catalog resolves names");
        };
  }

  /** For a catalog, whose settings stay out of its tables' options and so out of every plan. */
  public MaxComputeTableFactory(Settings catalog, Function<ObjectPath, TableId> names) {
    this.catalog = catalog;
    this.names = names;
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
    return Stream.concat(connectorOptions().stream(), FLINK_OPTIONS.stream())
        .collect(Collectors.toSet());
  }

  @Override
  public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
    Settings settings = settings(context);
    Relation relation =
        settings.isSet(Options.QUERY) ? null : Relation.resolve(MaxCompute.connect(settings));
    checkPartitionKeys(context, relation == null ? List.of() : relation.partitionColumns());
    Scan scan = Scan.of(settings, relation, fields(context), zone(context));
    Configuration options = Configuration.fromMap(context.getCatalogTable().getOptions());
    if (scan.isContinuous() || LookupCaching.isConfigured(options)) {
      return new MaxComputeTableSource(scan, options);
    }
    return new BoundedTableSource(
        scan, options, catalog != null && !settings.isSet(Options.PARTITION));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
    Settings settings = settings(context);
    if (settings.isSet(Options.QUERY)) {
      throw new OptionException("Cannot write to a 'query'. Give a 'table'.");
    }
    return new MaxComputeTableSink(
        settings, context.getCatalogTable(), zone(context), catalog != null);
  }

  private Settings settings(DynamicTableFactory.Context context) {
    SettingsBuilder layers =
        Settings.builder()
            .add(context.getCatalogTable().getOptions())
            .allow(FLINK_OPTIONS.stream().map(ConfigOption::key).toList());
    if (catalog != null) {
      layers.add(catalog.toMap()).allow(TableDefinitions.OPTIONS);
    }
    Settings settings = FlinkSettings.of(layers);
    if (settings.isSet(Options.TABLE) || settings.isSet(Options.QUERY)) {
      return settings;
    }
    ObjectPath path = context.getObjectIdentifier().toObjectPath();
    return settings.with(
        Options.TABLE, catalog == null ? path.getObjectName() : names.apply(path).toString());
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
