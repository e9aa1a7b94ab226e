package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * SQL to run, with the settings it needs and the name under which it can be found again.
 *
 * <p>The user's settings outrank the statement's, except those that say how its text is to be read.
 * The user's values for these describe the user's own queries. Applied to text that the connector
 * wrote, they would make it name another table or another type.
 */
public final class Statement {
  static final String SCHEMA_SYNTAX = "odps.namespace.schema";
  static final String ALLOW_SCHEMA_SYNTAX = "odps.sql.allow.namespace.schema";

  private static final String NEW_TYPES = "odps.sql.type.system.odps2";
  private static final String NEW_DECIMALS = "odps.sql.decimal.odps2";
  private static final int DEFAULT_MAX_SCALE = 18;
  private static final Set<McType.Kind> IN_BOTH_EDITIONS =
      EnumSet.of(
          McType.Kind.BOOLEAN,
          McType.Kind.BIGINT,
          McType.Kind.DOUBLE,
          McType.Kind.STRING,
          McType.Kind.DATETIME);

  final String action;
  final String sql;
  String jobName = "connector_" + UUID.randomUUID().toString().replace("-", "");
  boolean repeatable;

  private final Map<String, String> defaults = new TreeMap<>();
  private final Map<String, String> dialect = new TreeMap<>();

  /** Switches without which the service would refuse the statement or cut its values. */
  private final Set<String> needed = new TreeSet<>();

  /** {@code action} completes the sentence "Cannot ...". */
  public Statement(String action, String sql) {
    this.action = action;
    this.sql = sql;
    defaults.put(NEW_TYPES, "true");
    defaults.put(NEW_DECIMALS, "true");
    defaults.put("odps.sql.type.json.enable", "true");
  }

  /** Marks a statement that is safe to run twice. Its failures are never an unknown outcome. */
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

  /** Sets a value that holds unless the user gave another. */
  public Statement set(String name, String value) {
    defaults.put(name, value);
    return this;
  }

  /** Makes names mean what {@link TableId#toSql} writes, whatever the tenant's default is. */
  public Statement on(TableId table) {
    dialect.put(SCHEMA_SYNTAX, String.valueOf(table.schema() != null));
    if (table.schema() != null) {
      dialect.put(ALLOW_SCHEMA_SYNTAX, "true");
    }
    return this;
  }

  /** Makes the times in its text mean this zone, whatever the project's is. */
  public Statement inZone(String zone) {
    dialect.put("odps.sql.timezone", zone);
    return this;
  }

  /** Adds what the types of these columns need. Give the partition keys too, if they appear. */
  public Statement using(List<Column> columns) {
    if (anyType(columns, t -> !IN_BOTH_EDITIONS.contains(t.kind()) && !t.isLegacyDecimal())) {
      dialect.put(NEW_TYPES, "true");
    }
    if (anyType(columns, Statement::isNewDecimal)) {
      dialect.put(NEW_DECIMALS, "true");
    } else if (anyType(columns, McType::isLegacyDecimal)) {
      // Otherwise a bare DECIMAL means DECIMAL(38,18), which is narrower.
      dialect.putIfAbsent(NEW_DECIMALS, "false");
    }
    if (anyType(columns, type -> isNewDecimal(type) && type.isWideDecimal())) {
      needed.add("odps.sql.decimal256.enable");
    }
    if (anyType(columns, type -> isNewDecimal(type) && type.scale() > DEFAULT_MAX_SCALE)) {
      needed.add("odps.sql.decimal2.extended.scale.enable");
    }
    return this;
  }

  /** The settings to send, given the user's. */
  Map<String, String> settings(Map<String, String> given) {
    Map<String, String> settings = new TreeMap<>(defaults);
    settings.putAll(given);
    settings.putAll(dialect);
    for (String name : needed) {
      String value = settings.computeIfAbsent(name, unused -> "true");
      if (!Boolean.parseBoolean(value.strip())) {
        throw new OptionException(
            "Cannot %s: option '%s%s' is '%s', and its DECIMAL columns need it on. Remove the option."
                .formatted(action, Options.SQL_PREFIX, name, value));
      }
    }
    return settings;
  }

  private static boolean isNewDecimal(McType type) {
    return type.kind() == McType.Kind.DECIMAL && !type.isLegacyDecimal();
  }

  private static boolean anyType(List<Column> columns, Predicate<McType> test) {
    return columns.stream()
        .map(Column::type)
        .anyMatch(type -> test.test(type) || anyType(type.children(), test));
  }
}
