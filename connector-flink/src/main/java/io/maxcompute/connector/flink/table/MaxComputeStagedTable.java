package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.Ddl;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import java.util.Optional;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.StagedTable;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging;

/**
 * An atomic CREATE or REPLACE TABLE AS. The job fills a table of another name, which takes the real
 * name only after the job has succeeded. Flink calls these steps on the JobManager.
 *
 * @param unfinished the table that the job writes, which does not exist while the job is planned
 */
record MaxComputeStagedTable(
    Settings settings,
    TableId name,
    TableInfo unfinished,
    TableDefinition definition,
    SupportsStaging.StagingPurpose purpose)
    implements StagedTable {

  static MaxComputeStagedTable of(
      Settings settings, ResolvedCatalogTable declared, SupportsStaging.StagingPurpose purpose) {
    TableId name = TableId.of(settings);
    TableDefinition definition = TableDefinitions.toMaxCompute(name, declared);
    Optional<TableInfo> existing = MaxCompute.connect(settings).tables().find(name);
    if (existing.isPresent() && purpose == SupportsStaging.StagingPurpose.CREATE_TABLE_AS) {
      throw new MaxComputeException(
          "Cannot create table " + name + ": it exists. Use REPLACE TABLE, or INSERT.");
    }
    if (purpose != SupportsStaging.StagingPurpose.CREATE_TABLE_AS_IF_NOT_EXISTS) {
      existing.ifPresent(Ddl::checkReplaceable);
    }
    return new MaxComputeStagedTable(
        settings, name, definition.describe(name.temporarySibling("new")), definition, purpose);
  }

  @Override
  public void begin() {
    MaxCompute.connect(settings).ddl().create(unfinished.id(), definition, true);
  }

  @Override
  public void commit() {
    MaxCompute service = MaxCompute.connect(settings);
    if (purpose == SupportsStaging.StagingPurpose.CREATE_TABLE_AS
        || service.tables().find(name).isEmpty()) {
      service.ddl().rename(unfinished.id(), name);
    } else if (purpose == SupportsStaging.StagingPurpose.CREATE_TABLE_AS_IF_NOT_EXISTS) {
      abort();
    } else {
      service.ddl().replace(name, unfinished.id());
    }
  }

  @Override
  public void abort() {
    MaxCompute.connect(settings)
        .cleanUp("drop " + unfinished.id(), brief -> brief.ddl().dropIfExists(unfinished.id()));
  }
}
