package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.spark.runtime.InsertClause;
import io.maxcompute.connector.spark.runtime.OverwriteMode;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import io.maxcompute.connector.spark.write.OverwriteRules;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.types.StructType;

/**
 * The result of CREATE or REPLACE TABLE AS SELECT, or of a save, under a temporary name until it is
 * filled.
 */
final class NewTable extends MaxComputeTable implements StagedTable {
  private final MaxCompute service;
  private final TableId temporary;
  private final TableId target;
  private final boolean replaces;

  private NewTable(
      MaxCompute service, TableInfo created, StructType schema, TableId target, boolean replaces) {
    // Spark writes the query's columns by position, and partition keys need not be its last.
    super(service.settings(), new Relation.Table(created), schema, Map.of());
    this.service = service;
    this.temporary = created.id();
    this.target = target;
    this.replaces = replaces;
  }

  static NewTable create(
      MaxCompute service,
      TableId target,
      StructType schema,
      TableDefinition definition,
      boolean replaces) {
    TableId temporary = target.temporarySibling("new");
    try {
      service.ddl().create(temporary, definition, true);
      return new NewTable(service, service.tables().describe(temporary), schema, target, replaces);
    } catch (MaxComputeException e) {
      drop(service, temporary);
      throw e;
    }
  }

  TableId temporary() {
    return temporary;
  }

  @Override
  boolean sparkAppliesItsMode() {
    return true;
  }

  @Override
  OverwriteRules overwriteRules(Optional<InsertClause> insert, Map<String, String> given) {
    if (replaces
        && (OverwriteMode.in(given).equals(Optional.of(OverwriteMode.DYNAMIC))
            || SparkSettings.over(settings, given).isSet(Options.PARTITION))) {
      throw new OptionException(
          "Cannot overwrite some partitions of "
              + target
              + " this way: saveAsTable and replace() replace the whole table. Use insertInto or overwritePartitions().");
    }
    return super.overwriteRules(insert, given);
  }

  @Override
  public void commitStagedChanges() {
    if (replaces) {
      service.ddl().replace(target, temporary);
    } else {
      service.ddl().rename(temporary, target);
    }
  }

  @Override
  public void abortStagedChanges() {
    drop(service, temporary);
  }

  private static void drop(MaxCompute service, TableId table) {
    service.cleanUp("drop the unfinished table " + table, brief -> brief.ddl().dropIfExists(table));
  }
}
