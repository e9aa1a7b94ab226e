package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A project's schemas and their tables. */
public final class Project {
  public final String name;
  public boolean hasSchemas;
  public final NavigableMap<String, NavigableMap<String, Table>> schemas = new TreeMap<>();
  public boolean dataProtection;

  Project(String name, boolean hasSchemas) {
    this.name = name;
    this.hasSchemas = hasSchemas;
    schemas.put(TableName.DEFAULT_SCHEMA, new TreeMap<>());
  }

  public NavigableMap<String, Table> tables(String schema) {
    NavigableMap<String, Table> tables = schemas.get(schema.toLowerCase(Locale.ROOT));
    if (tables == null) {
      requireSchemas();
      throw new ServiceError(
          404, "NoSuchObject", "Schema not found - '" + name + "." + schema + "'");
    }
    return tables;
  }

  public void createSchema(String schema, boolean ifNotExists) {
    requireSchemas();
    Catalog.checkName(schema);
    if (schemas.putIfAbsent(schema.toLowerCase(Locale.ROOT), new TreeMap<>()) != null
        && !ifNotExists) {
      throw new ServiceError(409, "ObjectAlreadyExists", "Schema " + schema + " already exists");
    }
  }

  public void dropSchema(String schema) {
    if (!tables(schema).isEmpty() || schema.equalsIgnoreCase(TableName.DEFAULT_SCHEMA)) {
      throw ServiceError.invalid("Schema " + schema + " is not empty, or is the default schema");
    }
    schemas.remove(schema.toLowerCase(Locale.ROOT));
  }

  public void requireSchemas() {
    if (!hasSchemas) {
      throw new ServiceError(
          400, "InvalidParameter", "Project " + name + " is not 3-tier model project.");
    }
  }
}
