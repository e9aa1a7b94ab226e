package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.convert.FlinkTypes;
import java.util.List;
import java.util.Map;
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

/** A table as Flink's catalogs describe one, in both directions. */
public final class TableDefinitions {
  private static final String LIFECYCLE = "lifecycle";
  private static final String PROPERTY_PREFIX = "properties.";

  /** The options that describe a table rather than a job. One that ends in '.' is a prefix. */
  static final List<String> OPTIONS = List.of(LIFECYCLE, PROPERTY_PREFIX);

  private TableDefinitions() {}

  /** Its options hold no setting of the catalog, and so no secret. */
  public static CatalogTable toFlink(TableInfo table) {
    List<String> partitionKeys = Columns.names(table.partitionColumns());
    // Keys are unique within a partition only.
    List<String> key =
        table.kind() != TableInfo.Kind.DELTA
            ? List.of()
            : Stream.concat(table.primaryKey().stream(), partitionKeys.stream())
                .map(
                    name ->
                        table.allColumns().get(Columns.indexOf(table.allColumns(), name)).name())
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
    Map<String, String> options =
        new TreeMap<>(Map.of(FactoryUtil.CONNECTOR.key(), MaxComputeTableFactory.IDENTIFIER));
    if (table.lifecycleDays() > 0) {
      options.put(LIFECYCLE, Long.toString(table.lifecycleDays()));
    }
    return CatalogTable.newBuilder()
        .schema(schema.build())
        .comment(table.comment())
        .partitionKeys(partitionKeys)
        .options(options)
        .build();
  }

  /** Refuses whatever MaxCompute could not keep, rather than forgetting it. */
  public static TableDefinition toMaxCompute(TableId name, ResolvedCatalogTable table) {
    ResolvedSchema schema = table.getResolvedSchema();
    if (!schema.getWatermarkSpecs().isEmpty() || table.getDistribution().isPresent()) {
      throw refused(
          name,
          "MaxCompute keeps no watermark or distribution. Declare those on a temporary table");
    }
    List<Column> all = schema.getColumns().stream().map(column -> column(name, column)).toList();
    List<Column> keys =
        table.getPartitionKeys().stream().map(key -> all.get(Columns.indexOf(all, key))).toList();
    long lifecycle = 0;
    Map<String, String> properties = new TreeMap<>();
    for (Map.Entry<String, String> option : table.getOptions().entrySet()) {
      String key = option.getKey();
      String value = option.getValue().strip();
      if (key.equalsIgnoreCase(LIFECYCLE)) {
        if (!value.matches("[1-9]\\d{0,8}")) {
          throw refused(
              name, "its lifecycle must be a number of days, which '" + value + "' is not");
        }
        lifecycle = Long.parseLong(value);
      } else if (key.startsWith(PROPERTY_PREFIX)) {
        properties.put(key.substring(PROPERTY_PREFIX.length()), value);
      } else if (!key.equals(FactoryUtil.CONNECTOR.key())
          || !value.equals(MaxComputeTableFactory.IDENTIFIER)) {
        throw refused(
            name,
            "MaxCompute cannot keep option '"
                + key
                + "'. A table takes 'lifecycle' and 'properties.*'. Set the connector's"
                + " options on the catalog or in a hint, and declare other connectors' tables as TEMPORARY");
      }
    }
    String comment = table.getComment();
    return new TableDefinition(
        all.stream().filter(column -> !keys.contains(column)).toList(),
        keys,
        schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of()),
        comment == null || comment.isEmpty() ? null : comment,
        lifecycle,
        properties);
  }

  public static Column column(TableId table, org.apache.flink.table.catalog.Column column) {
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
