package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.table.TableId;
import org.jspecify.annotations.Nullable;

/** A place that holds tables: a project, or one schema of it. */
public record Namespace(String project, @Nullable String schema) {
  public TableId table(String name) {
    return new TableId(project, schema, name);
  }

  @Override
  public String toString() {
    return schema == null ? project : project + "." + schema;
  }
}
