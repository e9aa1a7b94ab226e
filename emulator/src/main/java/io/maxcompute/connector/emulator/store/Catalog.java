package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.data.ValueRules;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the service holds. Projects, tables, partitions and sessions are guarded by this
 * object's monitor; rows are immutable, and travel outside it.
 */
public final class Catalog {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]{0,127}");

  public final MovableClock clock = new MovableClock();
  public final Limits limits = new Limits();
  public final Behaviour behaviour = new Behaviour();
  public final Accounts accounts = new Accounts();
  private final NavigableMap<String, Project> projects = new TreeMap<>();
  private Instant nextSweep = Instant.MIN;

  public void createProject(String name, boolean hasSchemas) {
    checkName(name);
    String key = name.toLowerCase(Locale.ROOT);
    if (projects.putIfAbsent(key, new Project(key, hasSchemas)) != null) {
      throw ServiceError.invalid("Project " + name + " already exists");
    }
  }

  public Collection<Project> projects() {
    return projects.values();
  }

  public Project project(String name) {
    expire();
    Project project = projects.get(name.toLowerCase(Locale.ROOT));
    if (project == null) {
      throw new ServiceError(
          404, "NoSuchProject", "ODPS-0420111: Project not found - '" + name + "'.");
    }
    return project;
  }

  public @Nullable Table find(TableName name) {
    return tablesInSchemaOf(name).get(name.table());
  }

  public Table table(TableName name) {
    Table table = find(name);
    if (table == null) {
      throw new ServiceError(404, "NoSuchTable", "ODPS-0130131:Table not found - '" + name + "'");
    }
    return table;
  }

  public void add(Table table) {
    checkName(table.name.table());
    if (tablesInSchemaOf(table.name).putIfAbsent(table.name.table(), table) != null) {
      throw ServiceError.invalid("ODPS-0130211:Table or view already exists - " + table.name);
    }
  }

  public void drop(Table table) {
    tablesInSchemaOf(table.name).remove(table.name.table());
    table.dropPartitions(List.of(), clock.now());
  }

  public void rename(Table table, String newName) {
    TableName target = new TableName(table.name.project(), table.name.schema(), newName);
    checkName(newName);
    if (find(target) != null) {
      throw ServiceError.invalid("ODPS-0130211:Table or view already exists - " + target);
    }
    tablesInSchemaOf(table.name).remove(table.name.table());
    table.name = target;
    add(table);
  }

  /** Gives each table at most one new version for all that the work does to it. */
  public <T> T inOneVersion(Supplier<T> work) {
    Map<History, Integer> before = new HashMap<>();
    projects.values().stream()
        .flatMap(project -> project.schemas.values().stream())
        .flatMap(tables -> tables.values().stream())
        .forEach(table -> before.put(table.history, table.history.latest()));
    try {
      return work.get();
    } finally {
      before.forEach(History::joinAfter);
    }
  }

  public ValueRules valueRules() {
    return new ValueRules(limits.fieldSize());
  }

  static void checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw ServiceError.invalid(
          "ODPS-0130071:Semantic analysis exception - invalid name: " + name);
    }
  }

  private Map<String, Table> tablesInSchemaOf(TableName name) {
    return project(name.project()).tables(name.schema());
  }

  /** Applies lifecycles: to a table without partition columns, or else to each partition. */
  private void expire() {
    Instant now = clock.now();
    if (now.isBefore(nextSweep)) {
      return;
    }
    nextSweep = now.plusSeconds(60);
    for (Project project : projects.values()) {
      for (Map<String, Table> tables : project.schemas.values()) {
        tables.values().removeIf(table -> table.expire(now));
      }
    }
  }
}
