package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.PublicApi;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.BuiltFor;
import io.maxcompute.connector.flink.table.MaxComputeTableFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionAlreadyExistsException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionSpecInvalidException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FunctionDefinitionFactory;
import org.apache.flink.table.procedures.Procedure;

/**
 * The tables of one account: {@code catalog.project.table}, or {@code catalog.schema.table} where
 * the project has schemas. Views show as tables, since their SQL is MaxCompute's and runs there.
 */
@PublicApi
public final class MaxComputeCatalog extends CatalogBase {
  private final MaxCompute service;
  private final CatalogDatabases databases;
  private final CatalogTables tables;
  private final CatalogPartitions partitions;

  /** The options are the connector's, and apply to every table. */
  public MaxComputeCatalog(String name, Map<String, String> options) {
    super(name);
    BuiltFor.check();
    service = MaxCompute.connect(settings(options));
    databases = new CatalogDatabases(name, service);
    tables = new CatalogTables(name, service, databases);
    partitions = new CatalogPartitions(name, service, tables);
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new MaxComputeTableFactory(tables.link()));
  }

  @Override
  public String getDefaultDatabase() {
    return databases.getDefaultDatabase();
  }

  @Override
  public List<String> listDatabases() {
    return databases.listDatabases();
  }

  @Override
  public boolean databaseExists(String name) {
    return databases.databaseExists(name);
  }

  @Override
  public CatalogDatabase getDatabase(String name) throws DatabaseNotExistException {
    return databases.getDatabase(name);
  }

  @Override
  public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists)
      throws DatabaseAlreadyExistException {
    databases.createDatabase(name, database, ignoreIfExists);
  }

  @Override
  public void dropDatabase(String name, boolean ignoreIfNotExists, boolean cascade)
      throws DatabaseNotExistException, DatabaseNotEmptyException {
    databases.dropDatabase(name, ignoreIfNotExists, cascade);
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    return databases.listTables(database);
  }

  @Override
  public List<String> listViews(String database) throws DatabaseNotExistException {
    return databases.listViews(database);
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return tables.getTable(path, null);
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path, long timestamp) throws TableNotExistException {
    return tables.getTable(path, timestamp);
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return tables.tableExists(path);
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
      throws TableAlreadyExistException, DatabaseNotExistException {
    tables.createTable(path, table, ignoreIfExists);
  }

  @Override
  public void dropTable(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
    tables.dropTable(path, ignoreIfNotExists);
  }

  @Override
  public void renameTable(ObjectPath path, String newName, boolean ignoreIfNotExists)
      throws TableNotExistException, TableAlreadyExistException {
    tables.renameTable(path, newName, ignoreIfNotExists);
  }

  @Override
  public void alterTable(
      ObjectPath path, CatalogBaseTable table, List<TableChange> changes, boolean ignoreIfNotExists)
      throws TableNotExistException {
    tables.alterTable(path, table, changes, ignoreIfNotExists);
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath path)
      throws TableNotExistException, TableNotPartitionedException {
    return partitions.listPartitions(path);
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath path, CatalogPartitionSpec some)
      throws TableNotExistException, TableNotPartitionedException {
    return partitions.listPartitions(path, some);
  }

  @Override
  public List<CatalogPartitionSpec> listPartitionsByFilter(
      ObjectPath path, List<Expression> filters)
      throws TableNotExistException, TableNotPartitionedException {
    return partitions.listPartitionsByFilter(path, filters);
  }

  @Override
  public CatalogPartition getPartition(ObjectPath path, CatalogPartitionSpec spec)
      throws PartitionNotExistException {
    return partitions.getPartition(path, spec);
  }

  @Override
  public boolean partitionExists(ObjectPath path, CatalogPartitionSpec spec) {
    return partitions.partitionExists(path, spec);
  }

  @Override
  public void createPartition(
      ObjectPath path,
      CatalogPartitionSpec spec,
      CatalogPartition partition,
      boolean ignoreIfExists)
      throws TableNotExistException,
          TableNotPartitionedException,
          PartitionSpecInvalidException,
          PartitionAlreadyExistsException {
    partitions.createPartition(path, spec, partition, ignoreIfExists);
  }

  @Override
  public void dropPartition(ObjectPath path, CatalogPartitionSpec spec, boolean ignoreIfNotExists)
      throws PartitionNotExistException {
    partitions.dropPartition(path, spec, ignoreIfNotExists);
  }

  @Override
  public List<String> listFunctions(String database) {
    return List.of(MaxPt.NAME);
  }

  @Override
  public boolean functionExists(ObjectPath path) {
    return path.getObjectName().equalsIgnoreCase(MaxPt.NAME);
  }

  @Override
  public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
    if (!functionExists(path)) {
      throw new FunctionNotExistException(getName(), path);
    }
    return new MaxPtFactory.Reference(path.getDatabaseName());
  }

  @Override
  public Optional<FunctionDefinitionFactory> getFunctionDefinitionFactory() {
    return Optional.of(new MaxPtFactory(service.settings()));
  }

  @Override
  public List<String> listProcedures(String database) {
    return database.equalsIgnoreCase(RunSql.PATH.getDatabaseName())
        ? List.of(RunSql.PATH.getObjectName())
        : List.of();
  }

  @Override
  public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
    if (!path.getFullName().equalsIgnoreCase(RunSql.PATH.getFullName())) {
      throw new ProcedureNotExistException(getName(), path);
    }
    return new RunSql(service);
  }

  private static Settings settings(Map<String, String> options) {
    Settings settings = Settings.builder().addDefaults(options).allow(List.of("type")).build();
    for (Option<?> option : List.of(Options.TABLE, Options.QUERY, Options.PARTITION)) {
      if (settings.isSet(option)) {
        throw new OptionException(
            "Option '"
                + option.key()
                + "' does not apply to a whole catalog. Give it in an OPTIONS hint.");
      }
    }
    return settings;
  }
}
