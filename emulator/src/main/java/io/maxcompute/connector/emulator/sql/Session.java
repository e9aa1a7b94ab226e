package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.Privilege;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Who runs a statement, where, and with which settings.
 *
 * @param trusted whether the test itself runs it, and so needs no privilege or setting
 */
public record Session(
    Catalog catalog, String project, String user, Map<String, String> settings, boolean trusted) {

  public static final String SCHEMA_SYNTAX = "odps.namespace.schema";
  static final String NEW_TYPES = "odps.sql.type.system.odps2";

  /** Finds out what a name of one, two or three parts means. */
  public TableName resolve(List<String> parts) {
    boolean schemas = isOn(SCHEMA_SYNTAX);
    String schema = schemas ? defaultSchema() : TableName.DEFAULT_SCHEMA;
    TableName name;
    if (parts.size() == 1) {
      name = new TableName(project, schema, parts.get(0));
    } else if (parts.size() == 2) {
      name =
          schemas
              ? new TableName(project, parts.get(0), parts.get(1))
              : new TableName(parts.get(0), schema, parts.get(1));
    } else if (parts.size() == 3 && (schemas || trusted)) {
      name = new TableName(parts.get(0), parts.get(1), parts.get(2));
    } else {
      throw SqlErrors.parse(
          "full qualified name '" + String.join(".", parts) + "' needs odps.namespace.schema=true");
    }
    if (!trusted && !catalog.accounts.mayUse(user, name.project())) {
      throw ServiceError.denied("Describe", name.project());
    }
    if (!trusted && catalog.accounts.hasOnlyGrants(user)) {
      Table table = catalog.find(name);
      if (table != null) {
        catalog.accounts.require(user, table);
      }
    }
    return name;
  }

  Table table(List<String> parts) {
    return catalog.table(resolve(parts));
  }

  String defaultSchema() {
    return settings.getOrDefault("odps.default.schema", TableName.DEFAULT_SCHEMA);
  }

  boolean isOn(String setting) {
    if (setting.equals(SCHEMA_SYNTAX) && !trusted && !settings.containsKey(setting)) {
      return catalog.behaviour.schemaSyntaxByDefault();
    }
    return Boolean.parseBoolean(settings.get(setting));
  }

  Session with(String setting, String value) {
    Map<String, String> changed = new HashMap<>(settings);
    changed.put(setting, value);
    return new Session(catalog, project, user, changed, trusted);
  }

  void require(Privilege privilege, String onProject) {
    if (!trusted) {
      catalog.accounts.require(user, privilege, onProject);
    }
  }

  /** A project of the first type edition takes any text for a BIGINT key; the second does not. */
  void checkPartitionValue(Field key, String value) {
    if (!trusted && isOn(NEW_TYPES)) {
      PartitionSpecs.checkNumber(key, value);
    }
  }

  void require(String setting, String what) {
    if (!trusted && !isOn(setting)) {
      throw SqlErrors.semantic(what + " is not enabled in current mode; set " + setting + "=true");
    }
  }

  Instant now() {
    return catalog.clock.now();
  }
}
