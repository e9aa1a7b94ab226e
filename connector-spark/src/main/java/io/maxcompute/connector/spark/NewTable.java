package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;

/** The result of CREATE or REPLACE TABLE AS SELECT, under a temporary name until it is filled. */
final class NewTable extends MaxComputeTable implements StagedTable {
  private final MaxCompute service;
  private final TableId temporary;
  private final TableId target;
  private final boolean replaces;

  private NewTable(
      MaxCompute service, TableInfo created, StructType schema, TableId target, boolean replaces) {
    // Spark writes the query's columns by position, and partition keys need not be its last.
    super(service.settings(), new Relation.Table(created), schema, "static");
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

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    if (replaces
        && (isDynamicOverwrite(info)
            || SparkSettings.over(settings, info.options()).isSet(Options.PARTITION))) {
      throw new OptionException(
          "Cannot overwrite some partitions of "
              + target
              + " this way: saveAsTable and replace() replace the whole table. Use insertInto or overwritePartitions().");
    }
    return super.newWriteBuilder(info);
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
