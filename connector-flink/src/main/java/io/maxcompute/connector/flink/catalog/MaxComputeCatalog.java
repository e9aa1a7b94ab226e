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
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.CatalogException;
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
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FunctionDefinitionFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.apache.flink.table.procedures.Procedure;

/**
 * The tables of one account: {@code catalog.project.table}, or {@code catalog.schema.table} where
 * the project has schemas. Views show as tables, since their SQL is MaxCompute's and runs there.
 */
@PublicApi
public final class MaxComputeCatalog extends AbstractCatalog {
  private final MaxCompute service;
  private final CatalogDatabases databases;
  private final CatalogTables tables;
  private final CatalogPartitions partitions;

  /** The options are the connector's, and apply to every table. */
  public MaxComputeCatalog(String name, Map<String, String> options) {
    // Flink 2.0 casts every catalog to this base class. Finding the real default database takes a
    // request, so it waits until Flink asks.
    super(name, "default");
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

  /** Flink hands the definition factory only this object, so it carries the database. */
  @Override
  public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
    if (!functionExists(path)) {
      throw new FunctionNotExistException(getName(), path);
    }
    return new MaxPtReference(path.getDatabaseName());
  }

  @Override
  public Optional<FunctionDefinitionFactory> getFunctionDefinitionFactory() {
    return Optional.of(
        new FunctionDefinitionFactory() {
          @Override
          public FunctionDefinition createFunctionDefinition(
              String name, CatalogFunction function, FunctionDefinitionFactory.Context context) {
            return function instanceof MaxPtReference own
                ? new MaxPt(service.settings(), own.database)
                : UserDefinedFunctionHelper.instantiateFunction(
                    context.getClassLoader(), null, name, function);
          }
        });
  }

  private static final class MaxPtReference extends CatalogFunctionImpl {
    private final String database;

    MaxPtReference(String database) {
      super(MaxPt.class.getName());
      this.database = database;
    }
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

  @Override
  public void open() {}

  @Override
  public void close() {}

  @Override
  public void alterDatabase(String name, CatalogDatabase database, boolean ignoreIfNotExists) {
    throw unsupported("alter a database");
  }

  @Override
  public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfNotExists) {
    throw unsupported("redefine " + path);
  }

  @Override
  public void alterPartition(
      ObjectPath path,
      CatalogPartitionSpec spec,
      CatalogPartition partition,
      boolean ignoreIfNotExists) {
    throw unsupported("alter a partition");
  }

  @Override
  public void createFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfExists) {
    throw new CatalogException(
        "Cannot keep function " + path + " in MaxCompute. Use CREATE TEMPORARY FUNCTION.");
  }

  @Override
  public void alterFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfNotExists) {
    throw unsupported("alter a function");
  }

  @Override
  public void dropFunction(ObjectPath path, boolean ignoreIfNotExists) {
    throw unsupported("drop a function");
  }

  // With no statistics here, the planner asks the source, which knows what has been pruned.

  @Override
  public CatalogTableStatistics getTableStatistics(ObjectPath path) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public CatalogTableStatistics getPartitionStatistics(ObjectPath path, CatalogPartitionSpec spec) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getPartitionColumnStatistics(
      ObjectPath path, CatalogPartitionSpec spec) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public void alterTableStatistics(
      ObjectPath path, CatalogTableStatistics statistics, boolean ignoreIfNotExists) {
    throw unsupported("store statistics");
  }

  @Override
  public void alterTableColumnStatistics(
      ObjectPath path, CatalogColumnStatistics statistics, boolean ignoreIfNotExists) {
    throw unsupported("store statistics");
  }

  @Override
  public void alterPartitionStatistics(
      ObjectPath path,
      CatalogPartitionSpec spec,
      CatalogTableStatistics statistics,
      boolean ignoreIfNotExists) {
    throw unsupported("store statistics");
  }

  @Override
  public void alterPartitionColumnStatistics(
      ObjectPath path,
      CatalogPartitionSpec spec,
      CatalogColumnStatistics statistics,
      boolean ignoreIfNotExists) {
    throw unsupported("store statistics");
  }

  private static CatalogException unsupported(String action) {
    return new CatalogException(
        "Cannot " + action + " from Flink. Use MaxCompute's own SQL or its console.");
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
