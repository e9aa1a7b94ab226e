package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table to create.
 *
 * @param primaryKey makes it a Delta table; partition keys in it are implied and left out
 * @param lifecycleDays zero for a table that never expires
 * @param properties the service's own table properties
 */
public record TableDefinition(
    List<Column> columns,
    List<Column> partitionColumns,
    List<String> primaryKey,
    @Nullable String comment,
    long lifecycleDays,
    Map<String, String> properties) {

  /** The statement from its column list on. */
  public String toSql() {
    List<String> key =
        primaryKey.stream().filter(name -> Columns.indexOf(partitionColumns, name) < 0).toList();
    if (columns.isEmpty() || key.isEmpty() != primaryKey.isEmpty()) {
      throw new MaxComputeException(
          "Cannot create the table: it, and its primary key if it has one, needs a column that is no partition key");
    }
    for (String name : key) {
      if (Columns.indexOf(columns, name) < 0) {
        throw new MaxComputeException(
            "Cannot create the table: primary key column "
                + name
                + " is not among "
                + Columns.names(columns));
      }
    }
    StringBuilder sql = new StringBuilder("(");
    sql.append(
        columns.stream()
            .map(c -> column(c, !c.nullable() || key.stream().anyMatch(c.name()::equalsIgnoreCase)))
            .collect(Collectors.joining(", ")));
    Map<String, String> allProperties = new TreeMap<>(properties);
    if (!key.isEmpty()) {
      sql.append(
          key.stream().map(Sql::name).collect(Collectors.joining(", ", ", PRIMARY KEY (", ")")));
      allProperties.put("transactional", "true");
    }
    sql.append(')');
    if (comment != null) {
      sql.append(" COMMENT ").append(Sql.literal(comment));
    }
    if (!partitionColumns.isEmpty()) {
      sql.append(" PARTITIONED BY ").append(nullableColumns(partitionColumns));
    }
    if (!allProperties.isEmpty()) {
      sql.append(
          allProperties.entrySet().stream()
              .map(entry -> Sql.literal(entry.getKey()) + "=" + Sql.literal(entry.getValue()))
              .collect(Collectors.joining(", ", " TBLPROPERTIES (", ")")));
    }
    return lifecycleDays > 0 ? sql + " LIFECYCLE " + lifecycleDays : sql.toString();
  }

  /** A column list without NOT NULL, which partition keys and added columns cannot have. */
  public static String nullableColumns(List<Column> columns) {
    return columns.stream().map(c -> column(c, false)).collect(Collectors.joining(", ", "(", ")"));
  }

  private static String column(Column column, boolean notNull) {
    String comment = column.comment();
    return Sql.name(column.name())
        + " "
        + column.type().toSql()
        + (notNull ? " NOT NULL" : "")
        + (comment == null || comment.isEmpty() ? "" : " COMMENT " + Sql.literal(comment));
  }
}
