package io.maxcompute.connector.emulator.store;

import java.util.Locale;

/** A table's full name, in lower case. In a project without schemas the schema is the default. */
public record TableName(String project, String schema, String table) {
  public static final String DEFAULT_SCHEMA = "default";

  public TableName {
    project = project.toLowerCase(Locale.ROOT);
    schema = schema.toLowerCase(Locale.ROOT);
    table = table.toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return project + (schema.equals(DEFAULT_SCHEMA) ? "" : "." + schema) + "." + table;
  }
}
