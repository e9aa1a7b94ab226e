package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;

/** SQL to run, with the settings it needs and the name under which it can be found again. */
public final class Statement {
  final String action;
  final String sql;
  final Map<String, String> settings = new TreeMap<>();
  String jobName = "connector_" + UUID.randomUUID().toString().replace("-", "");
  boolean repeatable;

  /** {@code action} completes the sentence "Cannot ...". */
  public Statement(String action, String sql) {
    this.action = action;
    this.sql = sql;
    settings.put("odps.sql.type.system.odps2", "true");
    settings.put("odps.sql.decimal.odps2", "true");
    settings.put("odps.sql.type.json.enable", "true");
  }

  /** Running it twice does no harm, so it is sent again when its submission is in doubt. */
  public Statement repeatable() {
    repeatable = true;
    return this;
  }

  public Statement named(String uniqueName) {
    jobName = uniqueName;
    return this;
  }

  public String jobName() {
    return jobName;
  }

  public Statement set(String name, String value) {
    settings.put(name, value);
    return this;
  }

  /** Makes names mean what {@link TableId#toSql} writes. */
  public Statement on(TableId table) {
    return table.schema() == null ? this : withSchemas();
  }

  /** Adds what the types of these columns need. */
  public Statement using(List<Column> columns) {
    if (anyType(columns, McType::isLegacyDecimal)
        && !anyType(
            columns, type -> type.kind() == McType.Kind.DECIMAL && !type.isLegacyDecimal())) {
      // Otherwise a bare DECIMAL means DECIMAL(38,18), which is narrower.
      set("odps.sql.decimal.odps2", "false");
    }
    if (anyType(columns, type -> type.isWideDecimal() && !type.isLegacyDecimal())) {
      set("odps.sql.decimal256.enable", "true");
    }
    return this;
  }

  Statement withSchemas() {
    return set("odps.namespace.schema", "true").set("odps.sql.allow.namespace.schema", "true");
  }

  private static boolean anyType(List<Column> columns, Predicate<McType> test) {
    return columns.stream()
        .map(Column::type)
        .anyMatch(type -> test.test(type) || anyType(type.children(), test));
  }
}
