package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.spark.convert.SparkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/** A table's definition as Spark's properties and transforms, in both directions. */
final class TableProperties {
  private static final String LIFECYCLE = "lifecycle";
  private static final String PRIMARY_KEY = "primary-key";
  private static final String KIND = "kind";

  /** What Spark adds, or what only describes a table. */
  private static final Set<String> NOT_STORED =
      Set.of(TableCatalog.PROP_OWNER, TableCatalog.PROP_PROVIDER, "table_type", KIND);

  private TableProperties() {}

  static Map<String, String> of(TableInfo table) {
    Map<String, String> properties = new TreeMap<>();
    properties.put(KIND, table.kind().name().toLowerCase(Locale.ROOT));
    if (table.comment() != null) {
      properties.put(TableCatalog.PROP_COMMENT, table.comment());
    }
    if (table.lifecycleDays() > 0) {
      properties.put(LIFECYCLE, Long.toString(table.lifecycleDays()));
    }
    if (!table.primaryKey().isEmpty()) {
      properties.put(PRIMARY_KEY, String.join(",", table.primaryKey()));
    }
    return properties;
  }

  static TableDefinition definition(
      TableId table, StructType schema, Transform[] partitioning, Map<String, String> properties) {
    List<Column> all = SparkTypes.toMaxCompute(schema);
    List<Column> keys =
        Arrays.stream(partitioning)
            .map(transform -> partitionColumn(table, all, transform))
            .toList();
    String comment = null;
    long lifecycle = 0;
    List<String> primaryKey = List.of();
    Map<String, String> passed = new TreeMap<>();
    for (Map.Entry<String, String> property : properties.entrySet()) {
      String key = property.getKey().toLowerCase(Locale.ROOT);
      String value = property.getValue();
      if (key.equals(TableCatalog.PROP_COMMENT)) {
        comment = value;
      } else if (key.equals(LIFECYCLE)) {
        lifecycle = days(table, value);
      } else if (key.matches("primary[-_.]?key")) {
        primaryKey = List.of(value.strip().split("\\s*,\\s*"));
      } else if (key.equals(TableCatalog.PROP_LOCATION) || key.equals(TableCatalog.PROP_EXTERNAL)) {
        throw refused(table, "an external table has to be created in MaxCompute's own SQL");
      } else if (Options.find(key).isPresent()) {
        throw refused(
            table,
            "'"
                + key
                + "' is an option of the connector and no property of a table. Set it on the catalog");
      } else if (!NOT_STORED.contains(key) && !key.startsWith(TableCatalog.OPTION_PREFIX)) {
        passed.put(property.getKey(), value);
      }
    }
    return new TableDefinition(
        all.stream().filter(column -> !keys.contains(column)).toList(),
        keys,
        primaryKey,
        comment,
        lifecycle,
        passed);
  }

  private static Column partitionColumn(TableId table, List<Column> columns, Transform transform) {
    int index =
        transform.name().equals("identity")
            ? Columns.indexOf(columns, String.join(".", transform.references()[0].fieldNames()))
            : -1;
    if (index < 0) {
      throw refused(
          table,
          "MaxCompute partitions by plain columns, which " + transform.describe() + " is not");
    }
    return columns.get(index);
  }

  private static long days(TableId table, String text) {
    if (!text.strip().matches("[1-9]\\d{0,8}")) {
      throw refused(table, "its lifecycle must be a number of days, which '" + text + "' is not");
    }
    return Long.parseLong(text.strip());
  }

  private static MaxComputeException refused(TableId table, String reason) {
    return new MaxComputeException("Cannot create table " + table + ": " + reason + ".");
  }
}
