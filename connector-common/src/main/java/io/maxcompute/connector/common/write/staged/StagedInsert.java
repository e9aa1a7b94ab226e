package io.maxcompute.connector.common.write.staged;

import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * A statement that publishes staged rows. Its job is named after the staging table, so that any
 * later attempt can look it up.
 *
 * @param scope the partition values that it writes under
 */
record StagedInsert(PartitionSpec scope, Statement statement) {
  /**
   * One statement; but SQL takes no dynamic partitions into a clustered table, so there one each.
   *
   * @param added the columns that the table has gained since the job was planned
   */
  static List<StagedInsert> of(
      WriteSpec spec, List<Column> added, TableId staging, Set<PartitionSpec> written) {
    if (!isPerPartition(spec)) {
      return List.of(
          new StagedInsert(
              spec.fixed(), statement(spec, added, staging, spec.fixed()).named(staging.name())));
    }
    return written.stream()
        .sorted(PartitionValues.order(spec.table().partitionColumns()))
        .map(
            partition ->
                new StagedInsert(
                    partition,
                    statement(spec, added, staging, partition).named(jobName(staging, partition))))
        .toList();
  }

  private static boolean isPerPartition(WriteSpec spec) {
    return spec.table().kind() == TableInfo.Kind.CLUSTERED && !spec.dynamicColumns().isEmpty();
  }

  private static String jobName(TableId staging, PartitionSpec partition) {
    UUID digest = UUID.nameUUIDFromBytes(partition.toString().getBytes(StandardCharsets.UTF_8));
    return staging.name() + "_" + Long.toHexString(digest.getLeastSignificantBits());
  }

  private static Statement statement(
      WriteSpec spec, List<Column> added, TableId staging, PartitionSpec scope) {
    TableInfo table = spec.table();
    // SQL wants the fixed keys first. A fixed key after a dynamic one is selected as a constant.
    // A generated key is left out, since SQL derives it.
    boolean generated = TimePartitioning.of(table).isPresent();
    PartitionSpec leading = generated ? PartitionSpec.NONE : table.leadingKeys(scope);
    int end = generated ? 0 : table.partitionColumns().size();
    List<String> keys = new ArrayList<>(leading.isEmpty() ? List.of() : List.of(leading.toSql()));
    List<String> selected = new ArrayList<>(List.of(Sql.names(table.columns())));
    added.forEach(column -> selected.add("NULL AS " + Sql.name(column.name())));
    for (Column key : table.partitionColumns().subList(leading.size(), end)) {
      String name = Sql.name(key.name());
      String fixed = scope.get(key.name());
      keys.add(name);
      if (fixed != null) {
        selected.add(Sql.partitionValue(key, fixed) + " AS " + name);
      } else if (key.type().equals(McType.STRING)) {
        selected.add(name);
      } else {
        selected.add("CAST(" + name + " AS " + key.type().toSql() + ") AS " + name);
      }
    }
    List<String> filter =
        spec.dynamicColumns().stream()
            .filter(key -> scope.get(key.name()) != null)
            .map(key -> Sql.name(key.name()) + " = " + Sql.literal(scope.value(key.name())))
            .toList();
    String sql =
        "INSERT "
            + (spec.overwrites() ? "OVERWRITE" : "INTO")
            + " TABLE "
            + table.id().toSql()
            + (keys.isEmpty() ? "" : " PARTITION (" + String.join(", ", keys) + ")")
            + " SELECT "
            + String.join(", ", selected)
            + " FROM "
            + staging.toSql()
            + (filter.isEmpty() ? "" : " WHERE " + String.join(" AND ", filter));
    return new Statement(
            "publish the rows of " + staging + " into " + new TablePartition(table.id(), scope),
            sql)
        .on(table.id())
        .using(table.allColumns());
  }
}
