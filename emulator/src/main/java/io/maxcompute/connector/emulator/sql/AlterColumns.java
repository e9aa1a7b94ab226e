package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The forms of ALTER TABLE that add, drop and change columns. */
final class AlterColumns {
  private final Session session;
  private final Tokens in;
  private final Table table;
  private final Definition definition;

  AlterColumns(Session session, Tokens in, Table table) {
    this.session = session;
    this.in = in;
    this.table = table;
    this.definition = table.definition;
  }

  void add() {
    List<Field> columns = new ArrayList<>(definition.columns);
    for (Field added : new Types(session, in).columns()) {
      if (!added.nullable() || definition.isView()) {
        throw SqlErrors.semantic("only a nullable column can be added, and only to a table");
      } else if (!added.type().children().isEmpty()) {
        requireEvolution();
      }
      columns.add(added);
    }
    in.expectEnd();
    checkNames(columns);
    definition.earlierColumns.add(definition.columns);
    definition.columns = List.copyOf(columns);
  }

  void drop() {
    Set<Integer> dropped = new HashSet<>();
    do {
      dropped.add(independentColumn(in.name(), "drop"));
    } while (in.accept(","));
    in.expectEnd();
    requireEvolution();
    List<Integer> kept =
        IntStream.range(0, definition.columns.size())
            .filter(i -> !dropped.contains(i))
            .boxed()
            .toList();
    if (kept.isEmpty()) {
      throw SqlErrors.semantic("cannot drop every column of " + table.name());
    }
    table.keepColumns(kept, session.now());
  }

  void change() {
    String name = in.name();
    List<Field> columns = new ArrayList<>(definition.columns);
    if (in.accept("rename", "to")) {
      int position = independentColumn(name, "rename");
      Field old = columns.get(position);
      columns.set(position, new Field(in.name(), old.type(), old.nullable(), old.comment()));
    } else {
      in.expect("comment");
      int position = dataColumn(name, "comment on");
      Field old = columns.get(position);
      columns.set(position, new Field(name, old.type(), old.nullable(), Types.comment(in)));
    }
    in.expectEnd();
    checkNames(columns);
    definition.columns = List.copyOf(columns);
  }

  /** The position of a column on which neither keys, buckets nor other columns depend. */
  private int independentColumn(String name, String verb) {
    if (definition.primaryKey.contains(name)
        || definition.clusterColumns.contains(name)
        || definition.sortColumns.containsKey(name)
        || definition.generators.containsKey(name)
        || definition.generators.values().stream().anyMatch(each -> each.column().equals(name))) {
      throw SqlErrors.semantic(
          "cannot %s column %s, which keys, clusters, sorts or generates".formatted(verb, name));
    }
    return dataColumn(name, verb);
  }

  private int dataColumn(String name, String verb) {
    if (definition.type != Definition.Type.MANAGED_TABLE) {
      throw ServiceError.unsupported("changing the columns of a view or an external table");
    } else if (Field.indexOf(definition.partitionColumns, name) >= 0) {
      throw SqlErrors.semantic("cannot %s partition column %s".formatted(verb, name));
    }
    return Queries.position(definition.columns, name);
  }

  private void checkNames(List<Field> columns) {
    CreateTable.checkColumns(
        Stream.concat(columns.stream(), definition.partitionColumns.stream()).toList());
  }

  private void requireEvolution() {
    if (!session.trusted() && !session.catalog().behaviour.schemaEvolution()) {
      throw SqlErrors.semantic(
          "schema evolution is not enabled in project " + table.name().project());
    }
  }
}
