package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.table.Alteration;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.convert.FlinkTypes;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A table as Flink's catalogs describe one, in both directions. */
public final class TableDefinitions {
  private static final String LIFECYCLE = "lifecycle";
  private static final String PROPERTY_PREFIX = "properties.";

  /** Flink's ALTER TABLE has no clause for a table's comment, so SET takes it under this key. */
  private static final String COMMENT = "comment";

  /** Properties of the connector's own, which take no prefix. */
  private static final List<String> OWN_PROPERTIES =
      List.of(TableDefinition.AUTO_PARTITION, TableDefinition.NOT_COPYABLE);

  /** The options that describe a table rather than a job. One that ends in '.' is a prefix. */
  static final List<String> OPTIONS =
      Stream.concat(Stream.of(LIFECYCLE, PROPERTY_PREFIX), OWN_PROPERTIES.stream()).toList();

  private TableDefinitions() {}

  /**
   * Its options hold no setting of the catalog, and so no secret.
   *
   * @param asOf the time in FOR SYSTEM_TIME AS OF, in milliseconds; null for the present
   */
  public static CatalogTable toFlink(CatalogLink catalog, TableInfo table, @Nullable Long asOf) {
    List<String> partitionKeys = Columns.names(table.partitionColumns());
    // An INSERT cannot leave out a key column, so the key shows no more of them than it needs.
    List<String> key =
        DeclaredKey.of(table).stream()
            .map(name -> table.allColumns().get(Columns.indexOf(table.allColumns(), name)).name())
            .toList();
    Schema.Builder schema = Schema.newBuilder();
    for (Column column : table.allColumns()) {
      DataType type = FlinkTypes.toFlink(column.type());
      schema.column(
          column.name(), column.nullable() && !key.contains(column.name()) ? type : type.notNull());
      if (column.comment() != null) {
        schema.withComment(column.comment());
      }
    }
    if (!key.isEmpty()) {
      schema.primaryKey(key);
    }
    Map<String, String> options = options(table);
    if (asOf != null) {
      options.put(Options.TIMESTAMP_AS_OF.key(), Instant.ofEpochMilli(asOf).toString());
    }
    return new CatalogEntry(
        catalog,
        CatalogTable.newBuilder()
            .schema(schema.build())
            .comment(table.comment())
            .partitionKeys(partitionKeys)
            .options(options)
            .snapshot(asOf)
            .build());
  }

  /** What CREATE TABLE needs, beyond the schema, to make the same table or to refuse it. */
  static Map<String, String> options(TableInfo table) {
    Map<String, String> options = new TreeMap<>();
    options.put(FactoryUtil.CONNECTOR.key(), MaxComputeTableFactory.IDENTIFIER);
    if (table.lifecycleDays() > 0) {
      options.put(LIFECYCLE, Long.toString(table.lifecycleDays()));
    }
    table
        .properties()
        .forEach(
            (key, value) ->
                options.put(OWN_PROPERTIES.contains(key) ? key : PROPERTY_PREFIX + key, value));
    for (Column column : table.allColumns()) {
      LogicalType shown = FlinkTypes.toFlink(column.type()).getLogicalType();
      if (!FlinkTypes.toMaxCompute(column.name(), shown).toSql().equals(column.type().toSql())) {
        options.putIfAbsent(
            TableDefinition.NOT_COPYABLE,
            "has column %s of type %s".formatted(column.name(), column.type().toSql()));
      }
    }
    return options;
  }

  static boolean describesTable(String option) {
    return option.equalsIgnoreCase(LIFECYCLE)
        || option.startsWith(PROPERTY_PREFIX)
        || OWN_PROPERTIES.contains(option);
  }

  /** Refuses whatever MaxCompute could not keep, rather than forgetting it. */
  public static TableDefinition toMaxCompute(TableId name, ResolvedCatalogTable table) {
    ResolvedSchema schema = table.getResolvedSchema();
    if (!schema.getWatermarkSpecs().isEmpty() || table.getDistribution().isPresent()) {
      throw refused(
          name,
          "MaxCompute keeps no watermark or distribution. Declare those on a temporary table");
    }
    List<String> primaryKey =
        schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    boolean fromQuery = PlannerStack.isDefiningFromQuery();
    List<Column> all =
        schema.getColumns().stream()
            .map(column -> column(name, column))
            .map(
                column ->
                    fromQuery
                        ? QueryColumns.withoutLimits(column, primaryKey.contains(column.name()))
                        : column)
            .toList();
    List<Column> keys =
        table.getPartitionKeys().stream().map(key -> all.get(Columns.indexOf(all, key))).toList();
    List<Column> data = all.stream().filter(column -> !keys.contains(column)).toList();
    if (!all.equals(Columns.concat(data, keys))) {
      throw refused(
          name,
          ("MaxCompute keeps partition keys last, so an INSERT would fill the wrong columns. Put the"
                  + " columns in the order (%s)")
              .formatted(String.join(", ", Columns.names(Columns.concat(data, keys)))));
    }
    long lifecycle = 0;
    Map<String, String> properties = new TreeMap<>();
    for (Map.Entry<String, String> option : table.getOptions().entrySet()) {
      String key = option.getKey();
      String value = option.getValue().strip();
      if (key.equalsIgnoreCase(LIFECYCLE)) {
        if (!TableDefinition.isLifecycle(value)) {
          throw refused(
              name, "its lifecycle must be a number of days, which '" + value + "' is not");
        }
        lifecycle = Long.parseLong(value);
      } else if (OWN_PROPERTIES.contains(key)) {
        properties.put(key, value);
      } else if (key.startsWith(PROPERTY_PREFIX)) {
        properties.put(key.substring(PROPERTY_PREFIX.length()), value);
      } else if (!key.equals(FactoryUtil.CONNECTOR.key())
          || !value.equals(MaxComputeTableFactory.IDENTIFIER)) {
        throw refused(
            name,
            "MaxCompute cannot keep option '"
                + key
                + "'. A table takes 'lifecycle', 'auto-partition' and 'properties.*'. Set the connector's"
                + " options on the catalog or in a hint, and declare other connectors' tables as TEMPORARY");
      }
    }
    Set<String> wholeKey = new LinkedHashSet<>(primaryKey);
    String generated = properties.getOrDefault(TableDefinition.AUTO_PARTITION, "");
    if (DeclaredKey.decidesPartition(primaryKey, TimePartitioning.parse(generated, data))) {
      wholeKey.addAll(table.getPartitionKeys());
    }
    String comment = table.getComment();
    return new TableDefinition(
        data,
        keys,
        List.copyOf(wholeKey),
        comment == null || comment.isEmpty() ? null : comment,
        lifecycle,
        properties);
  }

  static void set(Alteration alteration, String key, String value) {
    if (key.equalsIgnoreCase(LIFECYCLE)) {
      alteration.lifecycle(value);
    } else if (key.equals(COMMENT)) {
      alteration.comment(value);
    } else if (key.startsWith(PROPERTY_PREFIX)) {
      alteration.property(key.substring(PROPERTY_PREFIX.length()), value.strip());
    } else if (OWN_PROPERTIES.contains(key)) {
      throw alteration.fixed(key);
    } else {
      throw alteration.refused(
          "MaxCompute cannot keep option '%s'. SET takes 'comment', 'lifecycle' and 'properties.*'. Set the connector's options on the catalog or in a hint"
              .formatted(key));
    }
  }

  static Column column(TableId table, org.apache.flink.table.catalog.Column column) {
    if (!column.isPhysical()) {
      throw refused(
          table,
          "MaxCompute keeps no computed or metadata column such as "
              + column.getName()
              + ". Declare it on a temporary table");
    }
    LogicalType type = column.getDataType().getLogicalType();
    return new Column(
        column.getName(),
        FlinkTypes.toMaxCompute(column.getName(), type),
        type.isNullable(),
        column.getComment().orElse(null));
  }

  private static MaxComputeException refused(TableId table, String reason) {
    return new MaxComputeException("Cannot define table " + table + ": " + reason + ".");
  }
}
