package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.filter.SafeFilter;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TableVersion;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The SELECT that reads a view or table.
 *
 * @param shortCut whether Tunnel could read the table too
 */
record TableSelect(TableInfo table, List<Column> columns, SafeFilter filter, boolean shortCut) {
  /** The service reads at most 10,000 partitions in a query; this also keeps the text short. */
  static final int MOST_PARTITIONS = 1000;

  static final Column COUNT = new Column("row_count", McType.BIGINT);

  /** A plan shows only the number of so many columns or partitions. */
  private static final int MOST_SHOWN = 8;

  /**
   * Whether the result is one row with the {@link #COUNT} of rows. Under a limit, selecting a
   * constant for each row is cheaper.
   */
  boolean counts(long limit) {
    return columns.isEmpty() && limit == SplitPlanner.NO_LIMIT;
  }

  Statement statement(List<PartitionSpec> partitions, long limit) {
    String sql =
        text(Sql.names(columns), table.isPartitioned() ? anyOf(table, partitions) : "", limit);
    Statement select =
        new Statement("read " + table.id() + " through SQL", sql)
            .on(table.id())
            .using(table.allColumns())
            .repeatable();
    if (table.version() != null) {
      select.inZone(TableVersion.ZONE);
    }
    // The short cut names its partitions, so the project's guard against full scans can stay on.
    return shortCut ? select : select.set("odps.sql.allow.fullscan", "true");
  }

  /** The statement's text, with long lists shortened. */
  String explain(List<PartitionSpec> partitions, long limit) {
    if (partitions.isEmpty()) {
      return "";
    }
    String where =
        partitions.size() > MOST_SHOWN
            ? "<" + partitions.size() + " partitions>"
            : table.isPartitioned() ? anyOf(table, partitions) : "";
    return text(
        columns.size() > MOST_SHOWN ? "<" + columns.size() + " columns>" : Sql.names(columns),
        where,
        limit);
  }

  private String text(String names, String partitions, long limit) {
    String items =
        counts(limit)
            ? "count(*) AS " + Sql.name(COUNT.name())
            : columns.isEmpty() ? "1 AS `one`" : names;
    String where =
        Stream.of(partitions, filter.toSql())
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(" AND "));
    return "SELECT "
        + items
        + " FROM "
        + table.id().toSql()
        + (table.version() == null ? "" : " " + table.version().toSql())
        + (where.isEmpty() ? "" : " WHERE " + where)
        + (limit <= Integer.MAX_VALUE ? " LIMIT " + limit : "");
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
