package io.maxcompute.connector.emulator.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Definition.Type;
import io.maxcompute.connector.emulator.store.Generator;
import io.maxcompute.connector.emulator.store.Privilege;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/** CREATE TABLE and CREATE VIEW. */
final class CreateTable {
  private static final int MAX_COLUMNS = 1200;
  private static final int MAX_PARTITION_LEVELS = 6;

  private final Session session;
  private final Tokens in;
  private final Definition definition = new Definition();

  CreateTable(Session session, Tokens in) {
    this.session = session;
    this.in = in;
  }

  void run(String script) {
    boolean replace = in.accept("or", "replace");
    definition.type = type();
    boolean ifNotExists = in.accept("if", "not", "exists");
    TableName name = session.resolve(in.dottedName());
    Catalog catalog = session.catalog();
    if (!session.trusted() && catalog.behaviour.denyCreateTable()) {
      throw ServiceError.denied("CreateTable", name.project());
    }
    session.require(Privilege.CREATE_TABLE, name.project());
    List<String> viewColumns = definition.isView() && in.peek().is("(") ? in.names() : List.of();
    if (in.accept("like")) {
      Definition model = session.table(in.dottedName()).definition;
      definition.columns = model.columns;
      definition.partitionColumns = model.partitionColumns;
      definition.generators.putAll(model.generators);
    } else if (in.peek().is("(")) {
      columns();
    }
    clauses();
    Table existing = catalog.find(name);
    if (existing != null && ifNotExists) {
      return;
    }
    Rows rows = in.accept("as") ? query(script, viewColumns) : Rows.EMPTY;
    in.expectEnd();
    check(definition);
    if (existing != null && replace) {
      catalog.drop(existing);
    }
    Table table = new Table(name, definition, session.user(), session.now());
    catalog.add(table);
    if (rows.count() > 0 && !definition.isView()) {
      table.write(table.partition(List.of()), rows, false, session.now());
    }
  }

  private Type type() {
    if (in.accept("view")) {
      return Type.VIRTUAL_VIEW;
    } else if (in.accept("materialized", "view")) {
      return Type.MATERIALIZED_VIEW;
    } else if (in.accept("external", "table")) {
      return Type.EXTERNAL_TABLE;
    }
    in.expect("table");
    return Type.MANAGED_TABLE;
  }

  private void columns() {
    List<Field> columns = new ArrayList<>();
    List<String> key = new ArrayList<>();
    in.eachInParentheses(
        () -> {
          if (in.accept("primary", "key")) {
            key.addAll(in.names());
          } else {
            columns.add(new Types(session, in).column(key));
          }
        });
    definition.columns = List.copyOf(columns);
    definition.primaryKey = key;
  }

  private void clauses() {
    while (!in.atEnd() && !in.peek().is("as")) {
      if (in.accept("comment")) {
        definition.comment = Types.comment(in);
      } else if (in.accept("auto", "partitioned", "by")) {
        autoPartition();
      } else if (in.accept("partitioned", "by")) {
        definition.partitionColumns = new Types(session, in).columns();
      } else if (in.accept("lifecycle")) {
        definition.lifecycleDays = Ddl.lifecycle(in);
      } else if (in.accept("tblproperties")) {
        Ddl.properties(in, definition.properties);
      } else if (in.accept("with", "serdeproperties")) {
        Ddl.properties(in, new HashMap<>());
      } else if (in.accept("stored", "as") || in.accept("stored", "by")) {
        in.next();
      } else if (in.accept("location")) {
        definition.location = in.string();
      } else {
        clustering();
      }
    }
  }

  private void autoPartition() {
    in.expect("(");
    Generator generator = Generators.parse(in, definition);
    String name = in.accept("as") ? Types.columnName(session, in.name()) : "_pt_col_0_";
    Field source = definition.columns.get(Queries.position(definition.columns, generator.column()));
    if (!in.accept(")") || !definition.partitionColumns.isEmpty()) {
      throw SqlErrors.semantic("an auto-partitioned table has exactly one partition column");
    } else if (!generator.isTruncTime() || !source.type().isTime()) {
      throw SqlErrors.semantic(
          "AUTO PARTITIONED BY takes trunc_time of a date or time by year, month, day or hour, not "
              + generator);
    }
    definition.partitionColumns = List.of(new Field(name, DataType.of(Kind.STRING)));
    definition.generators.put(name, generator);
  }

  private void clustering() {
    definition.clusterType = in.accept("range") ? "range" : "hash";
    in.expect("clustered", "by");
    definition.clusterColumns = in.names();
    if (in.accept("sorted", "by")) {
      in.eachInParentheses(
          () -> {
            String column = in.name();
            in.accept("asc");
            definition.sortColumns.put(column, in.accept("desc") ? "desc" : "asc");
          });
    }
    if (in.accept("into")) {
      definition.buckets = in.integer();
      in.expect("buckets");
    }
  }

  private Rows query(String script, List<String> names) {
    List<Token> query = in.rest();
    Relation result =
        definition.isView() ? Queries.runForView(session, query) : Queries.run(session, query);
    if (!names.isEmpty() && names.size() != result.fields().size()) {
      throw SqlErrors.semantic("the view names " + names.size() + " columns, unlike its query");
    } else if (!definition.partitionColumns.isEmpty()) {
      throw SqlErrors.semantic("a table that is created from a query cannot be partitioned");
    }
    List<Field> columns = new ArrayList<>();
    for (Field field : result.fields()) {
      columns.add(
          new Field(
              Types.columnName(session, names.isEmpty() ? field.name() : names.get(columns.size())),
              field.type()));
    }
    definition.columns = List.copyOf(columns);
    if (definition.isView()) {
      String text = script.substring(query.get(0).start());
      int end = Lexer.tokens(text).get(query.size()).start();
      definition.viewText = text.substring(0, end).strip();
      definition.viewProject = session.project();
      // A view that a test sets up belongs to neither mode, unless its script names one.
      definition.viewSettings =
          session.trusted()
              ? session.settings()
              : session
                  .with(Session.SCHEMA_SYNTAX, String.valueOf(session.isOn(Session.SCHEMA_SYNTAX)))
                  .settings();
    }
    return result.rows();
  }

  static void check(Definition definition) {
    checkColumns(definition.allColumns());
    if (definition.columns.isEmpty() || definition.partitionColumns.size() > MAX_PARTITION_LEVELS) {
      throw SqlErrors.semantic("a table needs a column, and has at most 6 partition levels");
    }
    for (Field column : definition.partitionColumns) {
      DataType type = column.type();
      if (!type.isInteger() && (!type.isText() || type.kind() == Kind.JSON)) {
        throw SqlErrors.semantic("partition column " + column.name() + " cannot be a " + type);
      }
    }
    definition.clusterColumns.forEach(name -> Queries.position(definition.columns, name));
    definition.sortColumns.keySet().forEach(name -> Queries.position(definition.columns, name));
    for (String name : definition.primaryKey) {
      if (definition.columns.get(Queries.position(definition.columns, name)).nullable()) {
        throw SqlErrors.semantic("primary key column " + name + " must be NOT NULL");
      }
    }
    if (definition.isDelta()) {
      String buckets = definition.properties.getOrDefault("write.bucket.num", "16");
      if (!definition.isTransactional() || !buckets.matches("[1-9]\\d{0,3}")) {
        throw SqlErrors.semantic(
            "a primary key needs 'transactional'='true' and a valid 'write.bucket.num'");
      }
      definition.buckets = Integer.parseInt(buckets);
    }
  }

  static void checkColumns(List<Field> columns) {
    if (Types.distinct(columns).size() > MAX_COLUMNS) {
      throw SqlErrors.semantic("a table has at most " + MAX_COLUMNS + " columns");
    }
    for (Field column : columns) {
      if (column.name().isEmpty() || column.name().getBytes(UTF_8).length > 128) {
        throw SqlErrors.semantic("invalid column name: " + column.name());
      }
    }
  }
}
