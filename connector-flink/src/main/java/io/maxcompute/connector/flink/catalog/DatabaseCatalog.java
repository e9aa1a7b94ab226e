package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Namespace;
import io.maxcompute.connector.common.service.Namespaces;
import io.maxcompute.connector.common.service.Tables;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.flink.table.Planner;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Databases: the project's schemas where it has them, and otherwise projects. */
abstract class DatabaseCatalog extends CatalogBasics {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseCatalog.class);

  final MaxCompute service;
  final Namespaces namespaces;

  DatabaseCatalog(String name, Settings settings) {
    super(name);
    service = MaxCompute.connect(settings);
    namespaces = service.namespaces();
  }

  @Override
  public String getDefaultDatabase() {
    return namespaces.defaultName();
  }

  @Override
  public List<String> listDatabases() {
    return namespaces.list();
  }

  @Override
  public boolean databaseExists(String name) {
    return namespaces.mayExist(name);
  }

  @Override
  public CatalogDatabase getDatabase(String name) throws DatabaseNotExistException {
    existing(name);
    return new CatalogDatabaseImpl(Map.of(), null);
  }

  @Override
  public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists)
      throws DatabaseAlreadyExistException {
    if (!database.getProperties().isEmpty()) {
      throw new CatalogException(
          "Cannot create database " + name + ": a MaxCompute schema takes no properties.");
    }
    if (!namespaces.exists(name)) {
      namespaces.create(name, database.getComment());
    } else if (!ignoreIfExists) {
      throw new DatabaseAlreadyExistException(getName(), name);
    }
  }

  /**
   * Even with CASCADE only an empty schema is dropped: one statement should not destroy a
   * warehouse.
   */
  @Override
  public void dropDatabase(String name, boolean ignoreIfNotExists, boolean cascade)
      throws DatabaseNotExistException, DatabaseNotEmptyException {
    if (ignoreIfNotExists && !namespaces.exists(name)) {
      return;
    }
    if (!listTables(name).isEmpty()) {
      throw new DatabaseNotEmptyException(getName(), name);
    }
    namespaces.drop(name);
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    return service.tables().list(existing(database)).stream().map(Tables.Entry::name).toList();
  }

  @Override
  public List<String> listViews(String database) throws DatabaseNotExistException {
    return service.tables().list(existing(database)).stream()
        .filter(Tables.Entry::isView)
        .map(Tables.Entry::name)
        .toList();
  }

  final Namespace existing(String database) throws DatabaseNotExistException {
    if (!databaseExists(database)) {
      throw new DatabaseNotExistException(getName(), database);
    }
    return namespaces.resolve(database);
  }

  final TableId id(ObjectPath path) {
    return namespaces.resolve(path.getDatabaseName()).table(path.getObjectName());
  }

  /** Flink tries names of every kind here, including some that no table can have. */
  final Optional<TableInfo> find(ObjectPath path) {
    if (!TableId.isName(path.getDatabaseName()) || !TableId.isName(path.getObjectName())) {
      return Optional.empty();
    }
    try {
      return service.tables().find(id(path));
    } catch (ServiceException e) {
      // Flink first tries "catalog.database" here too, and a stranger's project may have that name.
      if (!e.isDenied()
          || namespaces.areSchemas()
          || path.getDatabaseName().equalsIgnoreCase(getDefaultDatabase())
          || !Planner.isResolvingName()) {
        throw e;
      }
      LOG.warn("Catalog {} leaves out {}. {}", getName(), path, e.getMessage());
      return Optional.empty();
    }
  }

  final TableInfo describe(ObjectPath path) throws TableNotExistException {
    return find(path).orElseThrow(() -> new TableNotExistException(getName(), path));
  }
}
