package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table to create. The constructor refuses a table that the service would not create as
 * described.
 *
 * @param primaryKey makes it a Delta table, and must list the partition keys too
 * @param lifecycleDays zero for a table that never expires
 * @param properties the service's own table properties, and {@link #AUTO_PARTITION}
 */
public record TableDefinition(
    List<Column> columns,
    List<Column> partitionColumns,
    List<String> primaryKey,
    @Nullable String comment,
    long lifecycleDays,
    Map<String, String> properties)
    implements Serializable {
  /**
   * The property that derives the one partition key from a time column, as in {@code trunc_time(ts,
   * 'day')}.
   */
  public static final String AUTO_PARTITION = "auto-partition";

  /**
   * Marks a described table that no definition can create again. Its value is the reason, and a
   * definition that has it is refused.
   */
  public static final String NOT_COPYABLE = "not-copyable";

  public static final String TRANSACTIONAL = "transactional";

  public TableDefinition {
    // The service ignores the case of a property's name.
    Map<String, String> folded = new TreeMap<>();
    properties.forEach((key, value) -> folded.put(key.toLowerCase(Locale.ROOT), value));
    properties = Collections.unmodifiableMap(folded);
    if (properties.containsKey(NOT_COPYABLE)) {
      throw refused(
          "the original %s, which only MaxCompute's own SQL can create. Create it there, or leave out the property '%s' to get an ordinary table"
              .formatted(properties.get(NOT_COPYABLE), NOT_COPYABLE));
    }
    if (columns.isEmpty()) {
      throw refused("it needs a column that is no partition key");
    }
    ColumnLimits.check(Columns.concat(columns, partitionColumns));
    ColumnLimits.checkComment("the table", comment);
    if (!primaryKey.isEmpty()) {
      checkPrimaryKey(columns, partitionColumns, primaryKey, properties);
    }
    timePartitioning(columns, partitionColumns, properties);
  }

  /**
   * What the service will say of this table once it exists, for planning a write to it before then.
   */
  public TableInfo describe(TableId id) {
    TableInfo.Kind keyless =
        Boolean.parseBoolean(properties.get(TRANSACTIONAL))
            ? TableInfo.Kind.TRANSACTIONAL
            : TableInfo.Kind.STANDARD;
    List<String> key = keyWithinPartition();
    return new TableInfo(
        id,
        key.isEmpty() ? keyless : TableInfo.Kind.DELTA,
        columns,
        timePartitioning(columns, partitionColumns, properties)
            .map(time -> List.of(partitionColumns.get(0).generatedBy(time.toSql())))
            .orElse(partitionColumns),
        key,
        comment,
        lifecycleDays,
        new StoredSize(0, 0),
        properties);
  }

  /** The statement from its column list on. */
  public String toSql() {
    List<String> key = keyWithinPartition();
    StringBuilder sql = new StringBuilder("(");
    sql.append(
        columns.stream()
            .map(c -> column(c, !c.nullable() || key.stream().anyMatch(c.name()::equalsIgnoreCase)))
            .collect(Collectors.joining(", ")));
    Map<String, String> stored = new TreeMap<>(properties);
    stored.remove(AUTO_PARTITION);
    if (!key.isEmpty()) {
      sql.append(
          key.stream().map(Sql::name).collect(Collectors.joining(", ", ", PRIMARY KEY (", ")")));
      stored.put(TRANSACTIONAL, "true");
    }
    sql.append(')');
    if (comment != null) {
      sql.append(" COMMENT ").append(Sql.literal(comment));
    }
    Optional<TimePartitioning> time = timePartitioning(columns, partitionColumns, properties);
    if (time.isPresent()) {
      sql.append(
          " AUTO PARTITIONED BY (%s AS %s)"
              .formatted(time.get().toSql(), Sql.name(partitionColumns.get(0).name())));
    } else if (!partitionColumns.isEmpty()) {
      sql.append(" PARTITIONED BY ").append(nullableColumns(partitionColumns));
    }
    if (!stored.isEmpty()) {
      sql.append(
          stored.entrySet().stream()
              .map(entry -> Sql.literal(entry.getKey()) + "=" + Sql.literal(entry.getValue()))
              .collect(Collectors.joining(", ", " TBLPROPERTIES (", ")")));
    }
    return lifecycleDays > 0 ? sql + " LIFECYCLE " + lifecycleDays : sql.toString();
  }

  /** Whether the text is a number of days that a table can be given. */
  public static boolean isLifecycle(String text) {
    return text.strip().matches("[1-9]\\d{0,8}");
  }

  /** A column list without NOT NULL, which partition keys and added columns cannot have. */
  public static String nullableColumns(List<Column> columns) {
    return columns.stream().map(c -> column(c, false)).collect(Collectors.joining(", ", "(", ")"));
  }

  private List<String> keyWithinPartition() {
    return primaryKey.stream().filter(name -> Columns.indexOf(partitionColumns, name) < 0).toList();
  }

  private static void checkPrimaryKey(
      List<Column> columns,
      List<Column> partitionColumns,
      List<String> key,
      Map<String, String> properties) {
    for (String name : key) {
      int index = Columns.indexOf(columns, name);
      if (index < 0 && Columns.indexOf(partitionColumns, name) < 0) {
        throw refused(
            "primary key column %s is not among %s".formatted(name, Columns.names(columns)));
      }
      if (index >= 0 && columns.get(index).type().kind() == McType.Kind.BINARY) {
        throw refused(
            "primary key column %s is BINARY, and the vendor's clients disagree on the bucket of such a key. Use a STRING, such as the value in hexadecimal"
                .formatted(name));
      }
    }
    List<String> missing =
        Columns.names(partitionColumns).stream()
            .filter(name -> key.stream().noneMatch(name::equalsIgnoreCase))
            .toList();
    if (!missing.isEmpty()) {
      throw refused(
          "MaxCompute keeps a primary key unique only within a partition, so the key %s must list the partition columns too. Add %s to it, or leave the table unpartitioned"
              .formatted(key, missing));
    }
    if (key.stream().allMatch(name -> Columns.indexOf(columns, name) < 0)) {
      throw refused("its primary key needs a column that is no partition key");
    }
    if (!Boolean.parseBoolean(properties.getOrDefault(TRANSACTIONAL, "true"))) {
      throw refused("a table with a primary key is always transactional. Leave that property out");
    }
  }

  private static Optional<TimePartitioning> timePartitioning(
      List<Column> columns, List<Column> partitionColumns, Map<String, String> properties) {
    String expression = properties.get(AUTO_PARTITION);
    if (expression == null) {
      return Optional.empty();
    }
    if (partitionColumns.size() != 1 || !partitionColumns.get(0).type().equals(McType.STRING)) {
      throw refused("an auto-partitioned table has exactly one partition column, of type STRING");
    }
    return Optional.of(
        TimePartitioning.parse(expression, columns)
            .orElseThrow(
                () ->
                    refused(
                        "'%s' must be trunc_time(column, 'day'), or 'year', 'month' or 'hour', on a date or timestamp column, which \"%s\" is not"
                            .formatted(AUTO_PARTITION, expression))));
  }

  private static String column(Column column, boolean notNull) {
    String comment = column.comment();
    return Sql.name(column.name())
        + " "
        + column.type().toSql()
        + (notNull ? " NOT NULL" : "")
        + (comment == null || comment.isEmpty() ? "" : " COMMENT " + Sql.literal(comment));
  }

  private static MaxComputeException refused(String reason) {
    return new MaxComputeException("Cannot create the table: " + reason + ".");
  }
}
