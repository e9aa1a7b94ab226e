package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.stream.Collectors;

/** The SELECT that reads a view or table. */
final class TableSelect {
  /** The service reads at most 10,000 partitions in a query; this also keeps the text short. */
  static final int MOST_PARTITIONS = 1000;

  private TableSelect() {}

  static Statement of(
      TableInfo table,
      List<Column> columns,
      List<PartitionSpec> partitions,
      long limit,
      boolean shortCut) {
    String sql =
        "SELECT "
            + (columns.isEmpty() ? "1 AS `one`" : Sql.names(columns))
            + " FROM "
            + table.id().toSql()
            + (table.isPartitioned() ? " WHERE " + anyOf(table, partitions) : "")
            + (limit <= Integer.MAX_VALUE ? " LIMIT " + limit : "");
    Statement select =
        new Statement("read " + table.id() + " through SQL", sql)
            .on(table.id())
            .using(table.allColumns())
            .repeatable();
    // The short cut names its partitions, so it leaves the project's guard as it is.
    return shortCut ? select : select.set("odps.sql.allow.fullscan", "true");
  }

  /** A balanced tree, since a chain of a thousand ORs would overflow a recursive parser. */
  private static String anyOf(TableInfo table, List<PartitionSpec> partitions) {
    Column first = table.partitionColumns().get(0);
    if (partitions.size() > 1
        && table.partitionColumns().size() == 1
        && first.type().equals(McType.STRING)) {
      return partitions.stream()
          .map(partition -> Sql.literal(partition.value(first.name())))
          .collect(Collectors.joining(", ", Sql.name(first.name()) + " IN (", ")"));
    }
    int half = partitions.size() / 2;
    if (half > 0) {
      return "("
          + anyOf(table, partitions.subList(0, half))
          + " OR "
          + anyOf(table, partitions.subList(half, partitions.size()))
          + ")";
    }
    return table.partitionColumns().stream()
        .map(key -> hasValue(key, partitions.get(0).value(key.name())))
        .collect(Collectors.joining(" AND ", "(", ")"));
  }

  /**
   * Whether SQL pads a CHAR key before it compares is not documented, so the padding is taken off.
   */
  private static String hasValue(Column key, String value) {
    return key.type().kind() == McType.Kind.CHAR
        ? "RTRIM(%s) = %s".formatted(Sql.name(key.name()), Sql.literal(value))
        : Sql.name(key.name()) + " = " + Sql.partitionValue(key, value);
  }
}
