package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Decides whether a table still is what a job was planned for. Values travel by position, so a
 * change could put them into other columns.
 */
public final class SchemaCheck {
  private SchemaCheck() {}

  /**
   * Refuses a table that changed in any way but by gaining nullable columns, which are returned.
   */
  public static List<Column> forWrite(TableInfo planned, TableInfo current) {
    if (!layout(planned).equalsIgnoreCase(layout(current))) {
      throw changed("write to " + planned.id(), layout(planned), layout(current));
    }
    return forWrite(planned.id(), planned.columns(), current.columns());
  }

  /** The same check for the data columns alone, since a session describes nothing else. */
  public static List<Column> forWrite(Object target, List<Column> planned, List<Column> current) {
    List<Column> added = current.stream().skip(planned.size()).toList();
    if (!startsWith(current, planned)
        || !added.stream()
            .allMatch(column -> column.nullable() && column.generateExpression() == null)) {
      throw changed("write to " + target, Columns.describe(planned), Columns.describe(current));
    }
    return added;
  }

  /**
   * Refuses a source that does not have the planned columns in their order. Others do not matter.
   */
  public static void forRead(Object source, List<Column> planned, List<Column> current) {
    List<Column> served =
        current.stream().filter(column -> Columns.indexOf(planned, column.name()) >= 0).toList();
    if (!startsWith(served, planned)) {
      throw changed("read " + source, Columns.describe(planned), Columns.describe(current));
    }
  }

  private static boolean startsWith(List<Column> columns, List<Column> prefix) {
    return columns.size() >= prefix.size()
        && Columns.describe(columns.subList(0, prefix.size()))
            .equalsIgnoreCase(Columns.describe(prefix));
  }

  /** Describes what decides the route of a write and the partition of a row. */
  private static String layout(TableInfo table) {
    return "a "
        + table.kind().name().toLowerCase(Locale.ROOT)
        + " table"
        + (table.primaryKey().isEmpty() ? "" : " with the key " + table.primaryKey())
        + (table.isPartitioned()
            ? " partitioned by " + Columns.describe(table.partitionColumns())
            : "")
        + table.partitionColumns().stream()
            .map(Column::generateExpression)
            .filter(Objects::nonNull)
            .map(" from "::concat)
            .collect(Collectors.joining());
  }

  private static MaxComputeException changed(String action, String planned, String current) {
    return new MaxComputeException(
            "Cannot %s: the job was planned for %s, but the service now has %s. The schema changed; run the job again with the new one."
                .formatted(action, planned, current))
        .permanent();
  }
}
