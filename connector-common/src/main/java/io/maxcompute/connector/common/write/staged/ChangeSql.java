package io.maxcompute.connector.common.write.staged;

import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.RowChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The pieces of SQL about staged changes. The table has the alias {@code t}.
 *
 * @param partitions those that rows leave or enter
 */
record ChangeSql(RowChange change, TableId staging, Set<PartitionSpec> partitions) {
  TableInfo table() {
    return change.table();
  }

  Statement statement(String action, String sql, List<Column> added) {
    return new Statement(action, sql)
        .on(table().id())
        .using(Columns.concat(table().allColumns(), added));
  }

  static String column(String alias, Column column) {
    return alias + "." + Sql.name(column.name());
  }

  static String kind(String alias) {
    return column(alias, RowChange.KIND);
  }

  List<String> newKey(String alias) {
    return change.stagedKey().stream().map(each -> column(alias, each)).toList();
  }

  List<String> oldKey(String alias) {
    return change.stagedOldKey().stream().map(each -> column(alias, each)).toList();
  }

  /** The key of a row of the table, in the form in which it is staged. */
  List<String> storedKey() {
    return Stream.concat(
            change.key().stream().map(each -> column("t", each)),
            table().partitionColumns().stream().map(ChangeSql::asText))
        .toList();
  }

  /** Keeps MaxCompute from reading the other partitions. Empty for a table without any. */
  List<String> inPartitions() {
    List<String> conditions = new ArrayList<>();
    for (Column key : table().partitionColumns()) {
      boolean padded = key.type().kind() == McType.Kind.CHAR;
      conditions.add(
          partitions.stream()
              .map(partition -> partition.value(key.name()))
              .distinct()
              .map(value -> padded ? Sql.literal(value) : Sql.partitionValue(key, value))
              .collect(
                  Collectors.joining(
                      ", ", (padded ? asText(key) : column("t", key)) + " IN (", ")")));
    }
    return conditions;
  }

  /** Joins the table's rows to those that have this key. */
  String matching(List<String> key) {
    return Stream.concat(Stream.of(equal(storedKey(), key)), inPartitions().stream())
        .collect(Collectors.joining(" AND "));
  }

  static String equal(List<String> left, List<String> right) {
    return pairs("%s = %s", left, right).collect(Collectors.joining(" AND "));
  }

  static String named(List<String> values, List<String> names) {
    return pairs("%s AS %s", values, names).collect(Collectors.joining(", "));
  }

  static Stream<String> pairs(String format, List<String> left, List<String> right) {
    return IntStream.range(0, left.size())
        .mapToObj(i -> format.formatted(left.get(i), right.get(i)));
  }

  private static String asText(Column key) {
    return switch (key.type().kind()) {
      case STRING -> column("t", key);
      case CHAR -> "RTRIM(" + column("t", key) + ")";
      default -> "CAST(" + column("t", key) + " AS STRING)";
    };
  }
}
