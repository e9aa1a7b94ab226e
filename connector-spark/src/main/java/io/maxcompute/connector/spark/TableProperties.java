package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.table.Alteration;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.OverwriteMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/** A table's definition as Spark's properties and transforms, in both directions. */
final class TableProperties {
  private static final String LIFECYCLE = "lifecycle";
  private static final String PRIMARY_KEY = "primary-key";
  private static final String PRIMARY_KEY_SPELLINGS = "primary[-_.]?key";
  private static final String KIND = "kind";

  /**
   * Before a column's name, the property for a type that Spark would show as another, such as
   * DATETIME.
   */
  private static final String TYPE_PREFIX = "type.";

  /** What Spark adds, or what only describes a table. */
  private static final Set<String> NOT_STORED = Set.of(TableCatalog.PROP_OWNER, "table_type");

  private TableProperties() {}

  static Map<String, String> of(TableInfo table) {
    Map<String, String> properties = new TreeMap<>(table.properties());
    if (TimeTransforms.of(table).isPresent()) {
      properties.remove(TableDefinition.AUTO_PARTITION);
    }
    for (Column column : table.allColumns()) {
      if (!SparkTypes.survives(column.type())) {
        properties.put(TYPE_PREFIX + column.name(), column.type().toSql());
      }
    }
    properties.put(KIND, table.kind().name().toLowerCase(Locale.ROOT));
    if (table.comment() != null) {
      properties.put(TableCatalog.PROP_COMMENT, table.comment());
    }
    if (table.lifecycleDays() > 0) {
      properties.put(LIFECYCLE, Long.toString(table.lifecycleDays()));
    }
    if (!table.primaryKey().isEmpty()) {
      properties.put(PRIMARY_KEY, String.join(",", table.fullPrimaryKey()));
    }
    return properties;
  }

  static TableDefinition definition(
      TableId table, StructType schema, Transform[] partitioning, Map<String, String> properties) {
    List<Column> all = new ArrayList<>(SparkTypes.toMaxCompute(schema));
    String comment = null;
    String kind = null;
    long lifecycle = 0;
    List<String> primaryKey = List.of();
    Map<String, String> passed = new TreeMap<>();
    for (Map.Entry<String, String> property : properties.entrySet()) {
      String key = property.getKey().toLowerCase(Locale.ROOT);
      String value = property.getValue();
      if (key.equals(TableCatalog.PROP_COMMENT)) {
        comment = value;
      } else if (key.equals(KIND)) {
        kind = value.strip();
      } else if (key.equals(LIFECYCLE)) {
        lifecycle = days(table, value);
      } else if (key.matches(PRIMARY_KEY_SPELLINGS)) {
        primaryKey = List.of(value.strip().split("\\s*,\\s*"));
      } else if (key.equals(TableCatalog.PROP_PROVIDER)) {
        checkProvider(table, value);
      } else if (key.startsWith(TYPE_PREFIX)) {
        retype(table, all, key.substring(TYPE_PREFIX.length()), value);
      } else if (!NOT_STORED.contains(key) && !key.startsWith(TableCatalog.OPTION_PREFIX)) {
        checkStorable(key, reason -> refused(table, reason));
        passed.put(key, value);
      }
    }

    List<Column> keys = partitionColumns(table, all, partitioning, passed);
    all.removeAll(keys);
    TableDefinition definition =
        new TableDefinition(
            all, keys, withGeneratedKey(primaryKey, all, keys, passed), comment, lifecycle, passed);
    String made = definition.describe(table).kind().name().toLowerCase(Locale.ROOT);
    if (kind != null && !kind.equalsIgnoreCase(made)) {
      throw refused(
          table,
          "it would be of the kind '%s', and the property 'kind' says '%s'. That property only describes a table, so leave it out"
              .formatted(made, kind));
    }
    return definition;
  }

  static void set(Alteration alteration, String property, String value) {
    String key = property.toLowerCase(Locale.ROOT);
    if (key.equals(TableCatalog.PROP_COMMENT)) {
      alteration.comment(value);
    } else if (key.equals(LIFECYCLE)) {
      alteration.lifecycle(value);
    } else if (key.equals(KIND)
        || key.matches(PRIMARY_KEY_SPELLINGS)
        || key.startsWith(TYPE_PREFIX)
        || NOT_STORED.contains(key)) {
      throw alteration.fixed(property);
    } else {
      checkStorable(key, alteration::refused);
      alteration.property(key, value);
    }
  }

  static void remove(Alteration alteration, String property) {
    if (!property.equalsIgnoreCase(TableCatalog.PROP_COMMENT)) {
      throw alteration.notRemovable(property);
    }
    alteration.comment("");
  }

  /** saveAsTable names the session's default source when the user has named none. */
  private static void checkProvider(TableId table, String provider) {
    if (Stream.of(
            "maxcompute",
            MaxComputeSource.class.getName(),
            SparkSession.active().conf().get("spark.sql.sources.default"))
        .noneMatch(provider::equalsIgnoreCase)) {
      throw refused(
          table,
          "this catalog makes no '%s' tables. Leave USING out. For one of MaxCompute's Delta tables, give the property 'primary-key'"
              .formatted(provider));
    }
  }

  private static void checkStorable(String key, Function<String, MaxComputeException> refusal) {
    if (key.equals(TableCatalog.PROP_LOCATION)
        || key.equals(TableCatalog.PROP_EXTERNAL)
        || key.startsWith("hive.")) {
      throw refusal.apply(
          "an external table, or one with a storage format, has to be created in MaxCompute's own SQL");
    }
    if (key.equals("collation")) {
      throw refusal.apply("MaxCompute has no collations. Leave that clause out");
    }
    if (Options.find(key).isPresent()
        || Options.isSecret(key)
        || OverwriteMode.isKey(key)
        || key.startsWith(Options.SQL_PREFIX)) {
      throw refusal.apply(
          "'%s' is an option of the connector and no property of a table. Set it on the catalog"
              .formatted(key));
    }
  }

  private static void retype(TableId table, List<Column> columns, String name, String text) {
    int index = Columns.indexOf(columns, name);
    McType type = McType.parse(text);
    if (index < 0
        || !type.isSupported()
        || !SparkTypes.areShownAlike(type, columns.get(index).type())) {
      throw refused(
          table,
          "the property '%s%s' needs a column of that name, declared as Spark shows %s"
              .formatted(TYPE_PREFIX, name, text));
    }
    Column column = columns.get(index);
    columns.set(index, new Column(column.name(), type, column.nullable(), column.comment()));
  }

  /** A time transform also adds its expression to the properties. */
  private static List<Column> partitionColumns(
      TableId table,
      List<Column> columns,
      Transform[] partitioning,
      Map<String, String> properties) {
    Optional<TimePartitioning> time =
        partitioning.length == 1
            ? TimeTransforms.toPartitioning(partitioning[0])
            : Optional.empty();
    if (time.isEmpty()) {
      return Arrays.stream(partitioning)
          .map(transform -> partitionColumn(table, columns, transform))
          .toList();
    }
    if (properties.put(TableDefinition.AUTO_PARTITION, time.get().toSql()) != null) {
      throw refused(
          table,
          "both PARTITIONED BY and the property '%s' derive its partitions. Keep one"
              .formatted(TableDefinition.AUTO_PARTITION));
    }
    return List.of(TimeTransforms.KEY);
  }

  /**
   * A key that holds the time column stays in one partition, so listing the generated key too does
   * not widen it.
   */
  private static List<String> withGeneratedKey(
      List<String> primaryKey,
      List<Column> columns,
      List<Column> keys,
      Map<String, String> properties) {
    boolean implied =
        Optional.ofNullable(properties.get(TableDefinition.AUTO_PARTITION))
            .flatMap(expression -> TimePartitioning.parse(expression, columns))
            .filter(time -> primaryKey.stream().anyMatch(time.column()::equalsIgnoreCase))
            .isPresent();
    return implied
        ? Stream.concat(primaryKey.stream(), Columns.names(keys).stream()).toList()
        : primaryKey;
  }

  private static Column partitionColumn(TableId table, List<Column> columns, Transform transform) {
    int index =
        transform.name().equals("identity")
            ? Columns.indexOf(columns, String.join(".", transform.references()[0].fieldNames()))
            : -1;
    if (index < 0) {
      throw refused(
          table,
          "MaxCompute partitions by plain columns, or by one of years, months, days and hours alone, and so not by "
              + transform.describe());
    }
    return columns.get(index);
  }

  private static long days(TableId table, String text) {
    if (!TableDefinition.isLifecycle(text)) {
      throw refused(table, "its lifecycle must be a number of days, which '" + text + "' is not");
    }
    return Long.parseLong(text.strip());
  }

  private static MaxComputeException refused(TableId table, String reason) {
    return new MaxComputeException("Cannot create table " + table + ": " + reason + ".");
  }
}
