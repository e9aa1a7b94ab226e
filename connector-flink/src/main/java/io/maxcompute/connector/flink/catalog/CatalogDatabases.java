package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Namespace;
import io.maxcompute.connector.common.service.Namespaces;
import io.maxcompute.connector.common.service.Tables;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;

/** A catalog's databases: the project's schemas where it has them, and otherwise projects. */
final class CatalogDatabases {
  private final String catalog;
  private final MaxCompute service;
  private final Namespaces namespaces;

  CatalogDatabases(String catalog, MaxCompute service) {
    this.catalog = catalog;
    this.service = service;
    namespaces = service.namespaces();
  }

  String getDefaultDatabase() {
    return namespaces.defaultName();
  }

  List<String> listDatabases() {
    return namespaces.list();
  }

  boolean databaseExists(String name) {
    return namespaces.mayExist(name);
  }

  CatalogDatabase getDatabase(String name) throws DatabaseNotExistException {
    existing(name);
    return new CatalogDatabaseImpl(Map.of(), null);
  }

  void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists)
      throws DatabaseAlreadyExistException {
    if (!database.getProperties().isEmpty()) {
      throw new CatalogException(
          "Cannot create database " + name + ": a MaxCompute schema takes no properties.");
    }
    if (!namespaces.exists(name)) {
      namespaces.create(name, database.getComment());
    } else if (!ignoreIfExists) {
      throw new DatabaseAlreadyExistException(catalog, name);
    }
  }

  /**
   * Even with CASCADE only an empty schema is dropped: one statement should not destroy a
   * warehouse.
   */
  void dropDatabase(String name, boolean ignoreIfNotExists, boolean cascade)
      throws DatabaseNotExistException, DatabaseNotEmptyException {
    if (ignoreIfNotExists && !namespaces.exists(name)) {
      return;
    }
    if (!listTables(name).isEmpty()) {
      throw new DatabaseNotEmptyException(catalog, name);
    }
    namespaces.drop(name);
  }

  List<String> listTables(String database) throws DatabaseNotExistException {
    return service.tables().list(existing(database)).stream().map(Tables.Entry::name).toList();
  }

  List<String> listViews(String database) throws DatabaseNotExistException {
    return service.tables().list(existing(database)).stream()
        .filter(Tables.Entry::isView)
        .map(Tables.Entry::name)
        .toList();
  }

  Namespace existing(String database) throws DatabaseNotExistException {
    if (!databaseExists(database)) {
      throw new DatabaseNotExistException(catalog, database);
    }
    return namespaces.resolve(database);
  }
}
