package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.Privilege;
import io.maxcompute.connector.emulator.store.Project;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DROP, ALTER, TRUNCATE, SHOW and CREATE SCHEMA. */
final class Ddl {
  private final Session session;
  private final Catalog catalog;
  private final Tokens in;

  Ddl(Session session, Tokens in) {
    this.session = session;
    this.catalog = session.catalog();
    this.in = in;
  }

  void run() {
    if (in.accept("drop", "table")) {
      drop(false);
    } else if (in.accept("drop", "view") || in.accept("drop", "materialized", "view")) {
      drop(true);
    } else if (in.accept("drop", "schema")) {
      boolean ifExists = in.accept("if", "exists");
      onSchema(
          (project, schema) -> {
            if (!ifExists || project.schemas.containsKey(schema)) {
              project.dropSchema(schema);
            }
          });
    } else if (in.accept("truncate", "table")) {
      truncate(session.table(in.dottedName()));
    } else if (in.accept("alter", "table") || in.accept("alter", "view")) {
      alter(session.table(in.dottedName()));
    } else {
      throw in.unexpected();
    }
  }

  void createSchema() {
    boolean ifNotExists = in.accept("if", "not", "exists");
    onSchema((project, schema) -> project.createSchema(schema, ifNotExists));
  }

  String show() {
    Project project = catalog.project(session.project());
    Stream<String> lines;
    if (!in.peek().is("partitions")) {
      session.require(Privilege.LIST, project.name);
    }
    if (in.accept("schemas")) {
      project.requireSchemas();
      lines = project.schemas.keySet().stream();
    } else if (in.accept("tables")) {
      lines =
          project.tables(session.defaultSchema()).values().stream()
              .map(table -> table.owner + ":" + table.name().table());
    } else {
      in.expect("partitions");
      Table table = partitioned(session.table(in.dottedName()));
      lines =
          table.partitions().stream()
              .map(partition -> PartitionSpecs.format(table, partition.values).replace(',', '/'));
    }
    in.expectEnd();
    return lines.collect(Collectors.joining("\n"));
  }

  private void onSchema(BiConsumer<Project, String> action) {
    List<String> parts = in.dottedName();
    if (in.accept("comment")) {
      in.string();
    }
    in.expectEnd();
    session.require(Session.SCHEMA_SYNTAX, "SCHEMA");
    String project = parts.size() > 1 ? parts.get(0) : session.project();
    session.require(Privilege.CREATE_SCHEMA, project);
    action.accept(catalog.project(project), parts.get(parts.size() - 1));
  }

  private void drop(boolean view) {
    boolean ifExists = in.accept("if", "exists");
    TableName name = session.resolve(in.dottedName());
    in.accept("purge");
    in.expectEnd();
    if (!ifExists || catalog.find(name) != null) {
      Table table = catalog.table(name);
      if (table.definition.isView() != view) {
        throw SqlErrors.semantic(name + (view ? " is not a view" : " is a view; use DROP VIEW"));
      }
      catalog.drop(table);
    }
  }

  private void truncate(Table table) {
    if (table.definition.type != Definition.Type.MANAGED_TABLE) {
      throw SqlErrors.semantic("cannot truncate " + table.name() + ", a " + table.definition.type);
    } else if (in.atEnd() && table.isPartitioned()) {
      throw SqlErrors.semantic(
          "truncating the partitioned table " + table.name() + " needs PARTITION");
    }
    List<List<String>> specs = in.atEnd() ? List.of(List.of()) : partitions(table);
    requireMatches(table, specs);
    for (List<String> spec : specs) {
      for (Partition partition : table.partitions(spec).values()) {
        table.write(partition, Rows.EMPTY, true, session.now());
      }
    }
  }

  private void alter(Table table) {
    Definition definition = table.definition;
    if (in.accept("rename", "to")) {
      String name = in.name();
      in.expectEnd();
      catalog.rename(table, name);
    } else if (in.accept("add", "columns") || in.accept("add", "column")) {
      new AlterColumns(session, in, table).add();
    } else if (in.accept("drop", "columns") || in.accept("drop", "column")) {
      new AlterColumns(session, in, table).drop();
    } else if (in.accept("change", "column")) {
      new AlterColumns(session, in, table).change();
    } else if (in.accept("add")) {
      addPartitions(table);
    } else if (in.accept("drop")) {
      boolean ifExists = in.accept("if", "exists");
      List<List<String>> specs = partitions(table);
      requireMatches(table, ifExists ? List.of() : specs);
      specs.forEach(spec -> table.dropPartitions(spec, session.now()));
    } else if (in.accept("set", "lifecycle")) {
      definition.lifecycleDays = lifecycle(in);
    } else if (in.accept("set", "comment")) {
      definition.comment = Types.comment(in);
    } else {
      in.expect("set", "tblproperties");
      setProperties(table);
    }
    in.expectEnd();
  }

  private void setProperties(Table table) {
    Map<String, String> changed = new LinkedHashMap<>();
    properties(in, changed);
    in.expectEnd();
    if (changed.containsKey("transactional")) {
      throw SqlErrors.semantic("'transactional' is fixed when a table is created");
    } else if (changed.containsKey("write.bucket.num")) {
      throw ServiceError.unsupported("changing 'write.bucket.num'");
    }
    table.definition.properties.putAll(changed);
  }

  private void addPartitions(Table table) {
    boolean ifNotExists = in.accept("if", "not", "exists");
    List<List<String>> specs = partitions(table);
    for (List<String> spec : specs) {
      String text = PartitionSpecs.format(table, spec);
      if (spec.size() < table.definition.partitionColumns.size()) {
        throw SqlErrors.semantic("partition " + text + " does not name every partition column");
      } else if (!ifNotExists && table.find(spec) != null) {
        throw SqlErrors.semantic("partition already exists: " + text);
      }
      for (int i = 0; i < spec.size(); i++) {
        session.checkPartitionValue(table.definition.partitionColumns.get(i), spec.get(i));
      }
    }
    table.addPartitions(specs, session.now());
  }

  /** Reads the PARTITION clauses that end a statement; each gives leading values. */
  List<List<String>> partitions(Table table) {
    List<List<String>> specs = new ArrayList<>();
    do {
      in.expect("partition");
      List<Field> columns = partitioned(table).definition.partitionColumns;
      Map<Integer, String> values = new TreeMap<>();
      in.eachInParentheses(
          () -> {
            int position = Queries.position(columns, in.name());
            in.expect("=");
            values.put(position, in.constant());
          });
      if (Collections.max(values.keySet()) >= values.size()) {
        throw SqlErrors.semantic("a partition spec leaves out a leading partition column");
      }
      specs.add(List.copyOf(values.values()));
    } while (in.accept(",") || in.peek().is("partition"));
    in.accept("purge");
    in.expectEnd();
    return specs;
  }

  private static void requireMatches(Table table, List<List<String>> specs) {
    for (List<String> spec : specs) {
      if (table.partitions(spec).isEmpty()) {
        throw SqlErrors.semantic("partition not found: " + PartitionSpecs.format(table, spec));
      }
    }
  }

  private static Table partitioned(Table table) {
    if (!table.isPartitioned()) {
      throw SqlErrors.semantic("table " + table.name() + " is not partitioned");
    }
    return table;
  }

  static int lifecycle(Tokens in) {
    int days = in.integer();
    if (days == 0) {
      throw SqlErrors.semantic("a lifecycle is a positive number of days");
    }
    return days;
  }

  static void properties(Tokens in, Map<String, String> target) {
    in.eachInParentheses(
        () -> {
          String key = in.string();
          in.expect("=");
          target.put(key, in.string());
        });
  }
}
