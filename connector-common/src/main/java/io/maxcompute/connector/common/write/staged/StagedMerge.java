package io.maxcompute.connector.common.write.staged;

import static io.maxcompute.connector.common.write.staged.ChangeSql.column;
import static io.maxcompute.connector.common.write.staged.ChangeSql.kind;

import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.RowChange;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one MERGE that publishes staged changes. Its job is named after the staging table. */
final class StagedMerge {
  private final ChangeSql sql;
  private final RowChange change;
  private final List<Column> added;
  private final List<Column> columns;

  /**
   * @param added the columns that the table has gained since the job was planned
   */
  StagedMerge(ChangeSql sql, List<Column> added) {
    this.sql = sql;
    this.added = added;
    change = sql.change();
    columns = Columns.concat(sql.table().columns(), added);
  }

  /** For at most one change to each key, none of which gives its row another. */
  Statement inPlace() {
    List<String> key =
        ChangeSql.pairs("COALESCE(%s, %s)", sql.oldKey("s"), sql.newKey("s")).toList();
    return merge(
        sql.staging().toSql(),
        key,
        change.assigned(),
        "= 'U'",
        change.inserts() ? "= 'I'" : null,
        each -> added.contains(each) ? "NULL" : column("s", each));
  }

  /**
   * For any changes. MaxCompute cannot update a key, so each key gets the row that ends up with it,
   * or is deleted. A row that moves takes the columns that were not set from the table itself.
   */
  Statement rekeying() {
    String source = "(%s UNION ALL %s UNION ALL %s)".formatted(updated(), inserted(), vacated());
    return merge(source, sql.newKey("s"), columns, "<> 'D'", "<> 'D'", each -> column("s", each));
  }

  private String updated() {
    List<Column> staged = change.updated();
    return "SELECT %s FROM %s s JOIN %s t ON %s WHERE %s = 'U'"
        .formatted(
            items(
                kind("s"),
                each -> column(columns.contains(each) && !staged.contains(each) ? "t" : "s", each)),
            sql.staging().toSql(),
            sql.table().id().toSql(),
            sql.matching(sql.oldKey("s")),
            kind("s"));
  }

  private String inserted() {
    return "SELECT %s FROM %s s WHERE %s = 'I'"
        .formatted(
            items(kind("s"), each -> added.contains(each) ? "NULL" : column("s", each)),
            sql.staging().toSql(),
            kind("s"));
  }

  /** The keys that a row leaves and none takes. */
  private String vacated() {
    List<String> oldKey = sql.oldKey("s");
    Function<Column, String> value =
        each -> {
          int position = Columns.indexOf(change.stagedKey(), each.name());
          return position < 0 ? "NULL" : oldKey.get(position);
        };
    return "SELECT %s FROM %s s LEFT JOIN %2$s n ON %s WHERE %s <> 'I' AND %s IS NULL GROUP BY %s"
        .formatted(
            items("'D'", value),
            sql.staging().toSql(),
            ChangeSql.equal(oldKey, sql.newKey("n")),
            kind("s"),
            kind("n"),
            String.join(", ", oldKey));
  }

  private String items(String kind, Function<Column, String> value) {
    return Columns.concat(columns, sql.table().partitionColumns()).stream()
        .map(each -> value.apply(each) + " AS " + Sql.name(each.name()))
        .collect(
            Collectors.joining(", ", kind + " AS " + Sql.name(RowChange.KIND.name()) + ", ", ""));
  }

  /** The tests complete a condition on the kind of change. */
  private Statement merge(
      String source,
      List<String> key,
      List<Column> set,
      String updateTest,
      @Nullable String insertTest,
      Function<Column, String> value) {
    TableInfo table = sql.table();
    StringBuilder text =
        new StringBuilder(
            "MERGE INTO %s AS t USING %s AS s ON %s"
                .formatted(table.id().toSql(), source, sql.matching(key)));
    String assignments =
        set.stream()
            .filter(each -> !change.key().contains(each))
            .map(each -> column("t", each) + " = " + value.apply(each))
            .collect(Collectors.joining(", "));
    if (!assignments.isEmpty()) {
      text.append(
          " WHEN MATCHED AND %s %s THEN UPDATE SET %s"
              .formatted(kind("s"), updateTest, assignments));
    }
    text.append(" WHEN MATCHED AND %s = 'D' THEN DELETE".formatted(kind("s")));
    if (insertTest != null) {
      text.append(
          " WHEN NOT MATCHED AND %s %s THEN %s".formatted(kind("s"), insertTest, insert(value)));
    }
    return sql.statement(
            "publish the changes of " + sql.staging() + " into " + table.id(),
            text.toString(),
            added)
        .named(sql.staging().name());
  }

  /** MaxCompute derives a generated key, which the statement must therefore leave out. */
  private String insert(Function<Column, String> value) {
    String data = columns.stream().map(value).collect(Collectors.joining(", "));
    if (TimePartitioning.of(sql.table()).isPresent()) {
      return "INSERT (%s) VALUES (%s)".formatted(Sql.names(columns), data);
    }
    return Stream.concat(
            Stream.of(data),
            sql.table().partitionColumns().stream().map(StagedMerge::partitionValue))
        .collect(Collectors.joining(", ", "INSERT VALUES (", ")"));
  }

  private static String partitionValue(Column key) {
    return key.type().equals(McType.STRING)
        ? column("s", key)
        : "CAST(%s AS %s)".formatted(column("s", key), key.type().toSql());
  }
}
