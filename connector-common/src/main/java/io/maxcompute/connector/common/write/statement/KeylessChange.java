package io.maxcompute.connector.common.write.statement;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.commit.CommitErrors;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.filter.SafeFilter;
import io.maxcompute.connector.common.read.QueryRow;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE or a DELETE on a transactional table without a key. An engine cannot address its rows,
 * so the statement runs in MaxCompute. That is done only if it means the same there.
 */
public final class KeylessChange implements ServiceChange {
  /** What SET gives a column. */
  public sealed interface Value {}

  /** NULL, a Boolean, or a literal as in a {@link Filter}. */
  public record Constant(@Nullable Object literal) implements Value {}

  /** A column of the same type, plus a number if it is an integer. */
  public record Shifted(String column, long by) implements Value {}

  private final TableInfo table;
  private final String sql;

  /** Finds a row whose sum would overflow, on which the service and the engines differ. */
  private final @Nullable String overflowQuery;

  private KeylessChange(TableInfo table, String head, String condition, List<String> overflows) {
    this.table = table;
    sql = head + (condition.isEmpty() ? "" : " WHERE " + condition);
    overflowQuery =
        overflows.isEmpty()
            ? null
            : "SELECT 1 AS `one` FROM %s WHERE %s(%s) LIMIT 1"
                .formatted(
                    table.id().toSql(),
                    condition.isEmpty() ? "" : condition + " AND ",
                    String.join(" OR ", overflows));
  }

  /** Empty if the table is of another kind, or the condition may mean something else there. */
  public static Optional<ServiceChange> delete(TableInfo table, Filter condition) {
    return where(table, condition)
        .map(
            text -> new KeylessChange(table, "DELETE FROM " + table.id().toSql(), text, List.of()));
  }

  /** As {@link #delete}, and also empty if a value may differ there. */
  public static Optional<ServiceChange> update(
      TableInfo table, Map<String, Value> assignments, Filter condition) {
    List<String> clauses = new ArrayList<>();
    List<String> overflows = new ArrayList<>();
    for (Map.Entry<String, Value> assignment : assignments.entrySet()) {
      Column column = dataColumn(table, assignment.getKey());
      String value = null;
      if (column != null && assignment.getValue() instanceof Shifted shifted) {
        value = shifted(column, dataColumn(table, shifted.column()), shifted.by(), overflows);
      } else if (column != null && assignment.getValue() instanceof Constant constant) {
        value = constant(column, constant.literal());
      }
      if (value == null) {
        return Optional.empty();
      }
      clauses.add(Sql.name(assignment.getKey()) + " = " + value);
    }
    String head = "UPDATE " + table.id().toSql() + " SET " + String.join(", ", clauses);
    return where(table, condition).map(text -> new KeylessChange(table, head, text, overflows));
  }

  private static Optional<String> where(TableInfo table, Filter condition) {
    SafeFilter safe = new SafeFilter(condition, table.allColumns());
    return table.kind() == TableInfo.Kind.TRANSACTIONAL && safe.isExact()
        ? Optional.of(safe.toSql())
        : Optional.empty();
  }

  /** Null also for the column that decides a row's partition. */
  private static @Nullable Column dataColumn(TableInfo table, String name) {
    int index = Columns.indexOf(table.columns(), name);
    return index < 0
            || TimePartitioning.of(table)
                .filter(by -> by.column().equalsIgnoreCase(name))
                .isPresent()
        ? null
        : table.columns().get(index);
  }

  private static @Nullable String constant(Column column, @Nullable Object literal) {
    if (literal == null) {
      return "NULL";
    }
    return literal instanceof Boolean truth && column.type().equals(McType.BOOLEAN)
        ? truth.toString()
        : SafeFilter.literalSql(literal, column).map(text -> as(column, text)).orElse(null);
  }

  private static @Nullable String shifted(
      Column column, @Nullable Column from, long by, List<String> overflows) {
    if (from == null || !from.type().equals(column.type())) {
      return null;
    }
    String name = Sql.name(from.name());
    if (by == 0) {
      return name;
    }
    long greatest =
        switch (column.type().kind()) {
          case INT -> Integer.MAX_VALUE;
          case BIGINT -> Long.MAX_VALUE;
          default -> 0;
        };
    if (by > greatest || by < -greatest) {
      return null;
    }
    overflows.add(by > 0 ? name + " > " + (greatest - by) : name + " < " + (-greatest - by));
    return name + (by > 0 ? " + " : " - ") + Math.abs(by);
  }

  /** The service does not convert a literal to a narrower type without a CAST. */
  private static String as(Column column, String literal) {
    return switch (column.type().kind()) {
      case TINYINT, SMALLINT, VARCHAR -> "CAST(%s AS %s)".formatted(literal, column.type().toSql());
      default -> literal;
    };
  }

  @Override
  public void run(MaxCompute service) {
    CommitErrors.reportOutcome(
        table.id(),
        () -> {
          SchemaCheck.forWrite(table, service.tables().describe(table.id()));
          if (overflowQuery != null && QueryRow.of(service, statement(overflowQuery)).isPresent()) {
            throw new MaxComputeException(
                "Cannot run %s: a sum would overflow its column. Leave such rows out in WHERE."
                    .formatted(sql));
          }
          service.sql().run(statement(sql));
        });
  }

  private Statement statement(String text) {
    return new Statement("change the rows of " + table.id(), text)
        .on(table.id())
        .using(table.allColumns())
        .set("odps.sql.allow.fullscan", "true");
  }

  @Override
  public String toString() {
    return sql + " (billed)";
  }
}
