package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.PublicApi;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.table.CatalogLink;
import io.maxcompute.connector.flink.table.MaxComputeTableFactory;
import io.maxcompute.connector.flink.table.Planner;
import io.maxcompute.connector.flink.table.TableDefinitions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FunctionDefinitionFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;

/**
 * The tables of one account: {@code catalog.project.table}, or {@code catalog.schema.table} where
 * the project has schemas. Views show as tables, since their SQL is MaxCompute's and runs there.
 */
@PublicApi
public final class MaxComputeCatalog extends PartitionCatalog {
  /** The options are the connector's, and apply to every table. */
  public MaxComputeCatalog(String name, Map<String, String> options) {
    super(name, settings(options));
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new MaxComputeTableFactory(link()));
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return TableDefinitions.toFlink(link(), describe(path));
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return find(path).isPresent();
  }

  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
      throws TableAlreadyExistException, DatabaseNotExistException {
    if (!(table instanceof ResolvedCatalogTable resolved)) {
      throw new CatalogException(
          "Cannot create "
              + path
              + ": MaxCompute keeps only tables for Flink. Use CREATE TEMPORARY VIEW for a view.");
    }
    TableId id = existing(path.getDatabaseName()).table(path.getObjectName());
    TableDefinition definition = TableDefinitions.toMaxCompute(id, resolved);
    if (!tableExists(path)) {
      service.ddl().create(id, definition, ignoreIfExists);
    } else if (!ignoreIfExists) {
      throw new TableAlreadyExistException(getName(), path);
    }
  }

  @Override
  public void dropTable(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
    // By default REPLACE TABLE AS drops the table first, and a query that then fails has lost it.
    if (Planner.isDefiningFromQuery()) {
      throw new CatalogException(
          "Cannot replace "
              + id(path)
              + ": Flink would drop it before the query has run. First run"
              + " SET 'table.rtas-ctas.atomicity-enabled' = 'true'.");
    }
    if (tableExists(path)) {
      service.ddl().dropIfExists(id(path));
    } else if (!ignoreIfNotExists) {
      throw new TableNotExistException(getName(), path);
    }
  }

  @Override
  public void renameTable(ObjectPath path, String newName, boolean ignoreIfNotExists)
      throws TableNotExistException, TableAlreadyExistException {
    if (ignoreIfNotExists && !tableExists(path)) {
      return;
    }
    TableId from = describe(path).id();
    ObjectPath to = new ObjectPath(path.getDatabaseName(), newName);
    if (tableExists(to)) {
      throw new TableAlreadyExistException(getName(), to);
    }
    service.ddl().rename(from, id(to));
  }

  @Override
  public void alterTable(
      ObjectPath path, CatalogBaseTable table, List<TableChange> changes, boolean ignoreIfNotExists)
      throws TableNotExistException {
    if (ignoreIfNotExists && !tableExists(path)) {
      return;
    }
    TableInfo before = describe(path);
    TableId id = before.id();
    String last = before.columns().get(before.columns().size() - 1).name();
    List<Column> added = new ArrayList<>();
    for (TableChange change : changes) {
      if (!(change instanceof TableChange.AddColumn add)
          || !add.getColumn().getDataType().getLogicalType().isNullable()) {
        throw unsupported("change " + id + " other than by adding nullable columns");
      }
      Column column = TableDefinitions.column(id, add.getColumn());
      if (add.getPosition() == null
          ? before.isPartitioned()
          : !(add.getPosition() instanceof TableChange.After after
              && after.column().equals(last))) {
        throw new CatalogException(
            ("Cannot add %s to %s in that place: MaxCompute adds a column after the last one that is"
                    + " no partition key, and an INSERT would fill the wrong columns. Add it AFTER %s.")
                .formatted(column.name(), id, last));
      }
      added.add(column);
      last = column.name();
    }
    if (!added.isEmpty()) {
      service.ddl().addColumns(id, added);
    }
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
    return new FunctionIn(path.getDatabaseName());
  }

  @Override
  public Optional<FunctionDefinitionFactory> getFunctionDefinitionFactory() {
    return Optional.of(
        new FunctionDefinitionFactory() {
          @Override
          public FunctionDefinition createFunctionDefinition(
              String name, CatalogFunction function, FunctionDefinitionFactory.Context context) {
            return function instanceof FunctionIn own
                ? new MaxPt(service.settings(), own.database)
                : UserDefinedFunctionHelper.instantiateFunction(
                    context.getClassLoader(), null, name, function);
          }
        });
  }

  private static final class FunctionIn extends CatalogFunctionImpl {
    private final String database;

    FunctionIn(String database) {
      super(MaxPt.class.getName());
      this.database = database;
    }
  }

  private CatalogLink link() {
    return new CatalogLink(service.settings(), this::id);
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
