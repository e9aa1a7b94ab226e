package io.maxcompute.connector.common.write.staged;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.read.QueryRow;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares the keys of staged changes with one another and with the table's, in one query. The
 * service itself would let one row replace another in silence.
 */
final class KeyCheck {
  private static final int REKEYED = 1;
  private static final int SHARED = 2;
  private static final int MISSING = 3;

  private static final String QUERY =
      """
      SELECT verdict, %1$s FROM (
        SELECT %1$s, CASE
          WHEN SUM(n_left) > 0 AND SUM(n_held) = 0 THEN 3
          WHEN SUM(n_left) + SUM(n_came) = 0 THEN 0
          WHEN SUM(n_held) > 1 OR SUM(n_came) > 1 THEN 2
          WHEN SUM(n_held) > 0 AND SUM(n_left) = 0 THEN 2
          WHEN SUM(n_moved) > 0 OR SUM(n_left) > 1 OR (SUM(n_deleted) > 0 AND SUM(n_came) > 0) THEN 1
          ELSE 0 END AS verdict
        FROM (
          SELECT %2$s, 0 AS n_held, 1 AS n_left, 0 AS n_came,
            CASE WHEN %6$s = 'D' THEN 1 ELSE 0 END AS n_deleted,
            CASE WHEN %6$s = 'D' OR (%7$s) THEN 0 ELSE 1 END AS n_moved
          FROM %5$s s WHERE %6$s <> 'I'
          UNION ALL
          SELECT %3$s, 0 AS n_held, 0 AS n_left, 1 AS n_came, 0 AS n_deleted, 0 AS n_moved
          FROM %5$s s WHERE %6$s <> 'D'
          UNION ALL
          SELECT %4$s, 1 AS n_held, 0 AS n_left, 0 AS n_came, 0 AS n_deleted, 0 AS n_moved
          FROM %8$s t%9$s
        ) events GROUP BY %1$s
      ) verdicts WHERE verdict > 0 ORDER BY verdict DESC LIMIT 1""";

  private KeyCheck() {}

  /**
   * Refuses changes that would leave two rows with one key, or whose row is gone.
   *
   * @return whether some row changes its key, or some key has several changes
   */
  static boolean run(MaxCompute service, ChangeSql sql) {
    checkSpellings(service, sql);
    List<@Nullable Object> worst = QueryRow.of(service, query(sql)).orElse(null);
    int verdict = worst == null ? 0 : ((Number) Objects.requireNonNull(worst.get(0))).intValue();
    if (worst == null || verdict == REKEYED) {
      return worst != null;
    }
    String key =
        ChangeSql.pairs(
                "%s=%s",
                sql.table().fullPrimaryKey(), worst.stream().skip(1).map(String::valueOf).toList())
            .collect(Collectors.joining(", "));
    String problem =
        switch (verdict) {
          case SHARED ->
              "two rows would have the key %s. Give each row a key of its own, or delete the other first.";
          case MISSING ->
              "the table no longer has the row with the key %s. If another job has deleted it, run the statement again.";
          default -> throw new IllegalStateException("Unknown verdict " + verdict);
        };
    throw new MaxComputeException(
            "Cannot change the rows of " + sql.table().id() + ": " + problem.formatted(key))
        .permanent();
  }

  private static Statement query(ChangeSql sql) {
    List<String> names =
        IntStream.range(0, sql.storedKey().size()).mapToObj(i -> "key_" + i).toList();
    String text =
        QUERY.formatted(
            String.join(", ", names),
            ChangeSql.named(sql.oldKey("s"), names),
            ChangeSql.named(sql.newKey("s"), names),
            ChangeSql.named(sql.storedKey(), names),
            sql.staging().toSql(),
            ChangeSql.kind("s"),
            ChangeSql.equal(sql.oldKey("s"), sql.newKey("s")),
            sql.table().id().toSql(),
            sql.table().isPartitioned()
                ? " WHERE " + String.join(" AND ", sql.inPartitions())
                : "");
    return sql.statement("check the keys of the changes to " + sql.table().id(), text, List.of());
  }

  /**
   * SQL would put a new row of {@code hh=01} into {@code hh=1}, and so split the partition. It may
   * also pad a CHAR.
   */
  private static void checkSpellings(MaxCompute service, ChangeSql sql) {
    TableInfo table = sql.table();
    if (table.partitionColumns().stream().noneMatch(PartitionValues::hasSeveralSpellings)
        || !(sql.change().inserts() || sql.change().movesRows())) {
      return;
    }
    for (PartitionSpec stored : service.partitions().list(table, PartitionSpec.NONE)) {
      PartitionSpec plain = table.canonical(stored);
      PartitionSpec written = PartitionSpec.NONE;
      for (Column key : table.partitionColumns()) {
        written = written.with(key.name(), asSqlSpellsIt(key, plain.value(key.name())));
      }
      if (sql.partitions().contains(plain) && !written.equals(stored)) {
        throw new MaxComputeException(
                "Cannot insert or move rows in %s: SQL would add the partition [%s] beside [%s]. Overwrite that partition first, which leaves its rows in the former."
                    .formatted(table.id(), written, stored))
            .permanent();
      }
    }
  }

  private static String asSqlSpellsIt(Column key, String canonical) {
    return key.type().kind() == McType.Kind.CHAR
        ? canonical + " ".repeat(Math.max(0, key.type().length() - canonical.length()))
        : canonical;
  }
}
