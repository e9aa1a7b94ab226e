package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.Chunks;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.table.Alteration;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Changes tables and partitions. In the service each change is a SQL job, which takes seconds. */
public final class Ddl {
  /** Keeps a statement of the longest partition specs under the limit on SQL text. */
  private static final int PARTITIONS_PER_STATEMENT = 500;

  private final MaxCompute service;

  Ddl(MaxCompute service) {
    this.service = service;
  }

  public void create(TableId table, TableDefinition definition, boolean ifNotExists) {
    String sql =
        "CREATE TABLE "
            + (ifNotExists ? "IF NOT EXISTS " : "")
            + table.toSql()
            + " "
            + definition.toSql();
    Statement statement =
        new Statement("create table " + table, sql)
            .on(table)
            .using(Columns.concat(definition.columns(), definition.partitionColumns()));
    service.sql().run(ifNotExists ? statement.repeatable() : statement);
  }

  public void dropIfExists(TableId table) {
    repeatable("drop table " + table, table, "DROP TABLE IF EXISTS " + table.toSql());
  }

  public void rename(TableId from, TableId to) {
    if (!from.sibling(to.name()).equals(to)) {
      throw new MaxComputeException(
          "Cannot rename " + from + " to " + to + ": a table stays in its project and schema");
    }
    String sql = "ALTER TABLE " + from.toSql() + " RENAME TO " + Sql.name(to.name());
    service.sql().run(new Statement("rename table " + from + " to " + to, sql).on(from));
  }

  /**
   * Gives a finished table the name of an existing one. The service cannot swap two tables. So the
   * old one is renamed first and dropped last, and a failure never loses its rows.
   */
  public void replace(TableId existing, TableId finished) {
    checkReplaceable(service.tables().describe(existing));
    TableId backup = existing.temporarySibling("replaced");
    rename(existing, backup);
    try {
      rename(finished, existing);
    } catch (MaxComputeException e) {
      service.cleanUp(
          "put table " + existing + " back", brief -> brief.ddl().rename(backup, existing));
      throw new OutcomeUnknownException(
          "Cannot replace table "
              + existing
              + ". If that name is missing now, or has the new rows, the old rows are in "
              + backup
              + ". "
              + e.getMessage(),
          e);
    }
    service.cleanUp("drop the replaced table " + backup, brief -> brief.ddl().dropIfExists(backup));
  }

  /** A view could be renamed out of the way, but DROP TABLE would then leave it behind. */
  public static void checkReplaceable(TableInfo existing) {
    if (existing.kind().isView()) {
      throw new MaxComputeException(
          "Cannot replace %s with a table: it is a view. Drop it in MaxCompute first, or use another name."
              .formatted(existing.id()));
    }
  }

  /** Empties an unpartitioned table. */
  public void truncate(TableId table) {
    repeatable("empty table " + table, table, "TRUNCATE TABLE " + table.toSql());
  }

  public void truncatePartitions(TableId table, Collection<PartitionSpec> partitions) {
    forPartitions("empty", table, partitions, "TRUNCATE TABLE " + table.toSql() + " ", ", ");
  }

  /** Runs one statement for each step. The service cannot make several as one. */
  public void alter(Alteration alteration) {
    List<String> done = new ArrayList<>();
    for (Alteration.Step step : alteration.steps()) {
      try {
        run(alteration.table(), step);
      } catch (MaxComputeException e) {
        if (done.isEmpty()) {
          throw e;
        }
        throw new MaxComputeException(
            "Altered %s only in part. Done: %s. %s"
                .formatted(alteration.table(), String.join("; ", done), e.getMessage()),
            e);
      }
      done.add(step.action());
    }
  }

  /**
   * Adds those of the columns whose names are missing, and describes the table. Others may be
   * adding them too.
   */
  public TableInfo addMissingColumns(TableId table, List<Column> columns) {
    TableInfo current = service.tables().describe(table);
    while (true) {
      List<Column> missing = missing(current, columns);
      if (missing.isEmpty()) {
        return current;
      }
      Alteration alteration = new Alteration(current);
      missing.forEach(alteration::addColumn);
      try {
        alter(alteration);
        return service.tables().describe(table);
      } catch (SqlFailedException e) {
        current = service.tables().describe(table);
        if (missing(current, columns).size() >= missing.size()) {
          throw e;
        }
      }
    }
  }

  private static List<Column> missing(TableInfo table, List<Column> columns) {
    return columns.stream()
        .filter(column -> Columns.indexOf(table.allColumns(), column.name()) < 0)
        .toList();
  }

  private void run(TableId table, Alteration.Step step) {
    String sql = "ALTER TABLE " + table.toSql() + " " + step.clause();
    try {
      service
          .sql()
          .run(new Statement(step.action() + " in " + table, sql).on(table).using(step.added()));
    } catch (SqlFailedException e) {
      if (!step.evolvesSchema() || e.isDenied()) {
        throw e;
      }
      throw e.withAdvice(
          "This change needs schema evolution, which the project's owner allows with 'setproject odps.schema.evolution.enable=true;'.");
    }
  }

  /** Creates those of the partitions that are missing. Others may be creating them too. */
  public void addPartitions(TableId table, Collection<PartitionSpec> partitions) {
    List<PartitionSpec> missing = missing(table, partitions);
    for (int race = 1; !missing.isEmpty(); race++) {
      try {
        forPartitions(
            "add", table, missing, "ALTER TABLE " + table.toSql() + " ADD IF NOT EXISTS ", " ");
        return;
      } catch (SqlFailedException e) {
        List<PartitionSpec> left = missing(table, missing);
        // If another job added some of them, fewer are missing now or soon. Otherwise the failure
        // is real.
        if (e.isDenied() || (left.size() == missing.size() && race >= 3)) {
          throw e;
        }
        missing = left;
      }
    }
  }

  public void dropPartitions(TableId table, Collection<PartitionSpec> partitions) {
    forPartitions(
        "drop", table, partitions, "ALTER TABLE " + table.toSql() + " DROP IF EXISTS ", ", ");
  }

  private List<PartitionSpec> missing(TableId table, Collection<PartitionSpec> partitions) {
    List<PartitionSpec> wanted =
        partitions.stream().filter(spec -> !spec.isEmpty()).distinct().toList();
    return Threads.callEach(
            wanted,
            spec ->
                service.partitions().exists(new TablePartition(table, spec))
                    ? PartitionSpec.NONE
                    : spec)
        .stream()
        .filter(spec -> !spec.isEmpty())
        .toList();
  }

  private void forPartitions(
      String verb,
      TableId table,
      Collection<PartitionSpec> partitions,
      String head,
      String separator) {
    for (List<PartitionSpec> some : Chunks.of(partitions, PARTITIONS_PER_STATEMENT)) {
      String what = some.size() == 1 ? "partition " + some.get(0) : some.size() + " partitions";
      repeatable(
          verb + " " + what + " of " + table,
          table,
          some.stream()
              .map(spec -> "PARTITION (" + spec.toSql() + ")")
              .collect(Collectors.joining(separator, head, "")));
    }
  }

  private void repeatable(String action, TableId table, String sql) {
    service.sql().run(new Statement(action, sql).on(table).repeatable());
  }
}
