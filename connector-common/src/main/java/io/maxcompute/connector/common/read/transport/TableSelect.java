package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The SELECT that reads a view or table which Tunnel cannot download. */
final class TableSelect {
  /** The service reads at most 10,000 partitions in a query; this also keeps the text short. */
  static final int MOST_PARTITIONS = 1000;

  private TableSelect() {}

  static Statement of(
      TableInfo table, List<Column> columns, List<PartitionSpec> partitions, long limit) {
    String sql =
        "SELECT "
            + (columns.isEmpty() ? "1 AS `one`" : Sql.names(columns))
            + " FROM "
            + table.id().toSql()
            + (table.isPartitioned() ? " WHERE " + anyOf(table, partitions) : "")
            + (limit <= Integer.MAX_VALUE ? " LIMIT " + limit : "");
    String kind = table.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return new Statement(
            "read " + table.id() + ", which Tunnel cannot download (" + kind + ")", sql)
        .on(table.id())
        .using(table.allColumns())
        .set("odps.sql.allow.fullscan", "true")
        .repeatable();
  }

  /** A balanced tree, since a chain of a thousand ORs would overflow a recursive parser. */
  private static String anyOf(TableInfo table, List<PartitionSpec> partitions) {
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
