package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Namespaces;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.flink.table.CatalogLink;
import io.maxcompute.connector.flink.table.PlannerStack;
import io.maxcompute.connector.flink.table.TableChanges;
import io.maxcompute.connector.flink.table.TableDefinitions;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds, creates, changes and drops a catalog's tables. */
final class CatalogTables {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogTables.class);

  private final String catalog;
  private final MaxCompute service;
  private final Namespaces namespaces;
  private final CatalogDatabases databases;
  private final QueryTimes times = new QueryTimes();

  CatalogTables(String catalog, MaxCompute service, CatalogDatabases databases) {
    this.catalog = catalog;
    this.service = service;
    this.databases = databases;
    namespaces = service.namespaces();
  }

  CatalogLink link() {
    return new CatalogLink(service.settings(), this::id);
  }

  CatalogBaseTable getTable(ObjectPath path, @Nullable Long asOf) throws TableNotExistException {
    TableInfo table = describe(path);
    times.check(table.id(), asOf);
    return TableDefinitions.toFlink(link(), table, asOf);
  }

  boolean tableExists(ObjectPath path) {
    return find(path).isPresent();
  }

  void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
      throws TableAlreadyExistException, DatabaseNotExistException {
    if (!(table instanceof ResolvedCatalogTable resolved)) {
      throw new CatalogException(
          "Cannot create "
              + path
              + ": MaxCompute keeps only tables for Flink. Use CREATE TEMPORARY VIEW for a view.");
    }
    TableId id = databases.existing(path.getDatabaseName()).table(path.getObjectName());
    TableDefinition definition = TableDefinitions.toMaxCompute(id, resolved);
    if (!tableExists(path)) {
      service.ddl().create(id, definition, ignoreIfExists);
    } else if (!ignoreIfExists) {
      throw new TableAlreadyExistException(catalog, path);
    }
  }

  void dropTable(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
    // By default REPLACE TABLE AS drops the table first. If its query then failed, the table would
    // be lost.
    if (PlannerStack.isDroppingImplicitly()) {
      throw new CatalogException(
          "Cannot replace "
              + id(path)
              + ": Flink would drop it before the query has run. First run"
              + " SET 'table.rtas-ctas.atomicity-enabled' = 'true'.");
    }
    if (tableExists(path)) {
      service.ddl().dropIfExists(id(path));
    } else if (!ignoreIfNotExists) {
      throw new TableNotExistException(catalog, path);
    }
  }

  void renameTable(ObjectPath path, String newName, boolean ignoreIfNotExists)
      throws TableNotExistException, TableAlreadyExistException {
    if (ignoreIfNotExists && !tableExists(path)) {
      return;
    }
    TableId from = describe(path).id();
    ObjectPath to = new ObjectPath(path.getDatabaseName(), newName);
    if (tableExists(to)) {
      throw new TableAlreadyExistException(catalog, to);
    }
    service.ddl().rename(from, id(to));
  }

  void alterTable(
      ObjectPath path, CatalogBaseTable table, List<TableChange> changes, boolean ignoreIfNotExists)
      throws TableNotExistException {
    if (ignoreIfNotExists && !tableExists(path)) {
      return;
    }
    service.ddl().alter(TableChanges.toAlteration(describe(path), changes));
  }

  TableId id(ObjectPath path) {
    return namespaces.resolve(path.getDatabaseName()).table(path.getObjectName());
  }

  /** Flink tries names of every kind here, including some that no table can have. */
  Optional<TableInfo> find(ObjectPath path) {
    if (!TableId.isName(path.getDatabaseName()) || !TableId.isName(path.getObjectName())) {
      return Optional.empty();
    }
    try {
      return service.tables().find(id(path));
    } catch (ServiceException e) {
      // For mc.db.t Flink also tries "mc.db" as a table, and a stranger's project may be named mc.
      if (!e.isDenied()
          || namespaces.areSchemas()
          || path.getDatabaseName().equalsIgnoreCase(databases.getDefaultDatabase())
          || !PlannerStack.isResolvingName()) {
        throw e;
      }
      LOG.warn("Catalog {} leaves out {}. {}", catalog, path, e.getMessage());
      return Optional.empty();
    }
  }

  TableInfo describe(ObjectPath path) throws TableNotExistException {
    return find(path).orElseThrow(() -> new TableNotExistException(catalog, path));
  }
}
