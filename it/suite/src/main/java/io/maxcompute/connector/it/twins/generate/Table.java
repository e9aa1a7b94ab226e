package io.maxcompute.connector.it.twins.generate;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table or a view that both twins have.
 *
 * @param columns all of them, in the order of the engine's own table
 * @param key the primary key, less the partition keys
 * @param base the table whose rows it shows, which for a table is itself
 */
record Table(
    String name,
    Kind kind,
    List<Column> columns,
    List<Column> partitionKeys,
    List<Column> key,
    String base) {
  enum Kind {
    ORDINARY,
    TRANSACTIONAL,
    KEYED,
    CLUSTERED,
    VIEW,
    /** A view that a Spark DataFrame stands behind. */
    FRAME,
    /** A temporary table of Flink's file system connector, on both sides. */
    FILES
  }

  boolean isStored() {
    return kind != Kind.VIEW && kind != Kind.FRAME && kind != Kind.FILES;
  }

  boolean isPartitioned() {
    return !partitionKeys.isEmpty();
  }

  List<Column> data() {
    return columnsExcept(partitionKeys);
  }

  List<Column> columnsExcept(List<Column> others) {
    return columns.stream().filter(column -> !others.contains(column)).toList();
  }

  List<Column> fullKey() {
    return Stream.concat(key.stream(), partitionKeys.stream()).toList();
  }

  List<Column> keysLast() {
    return Stream.concat(data().stream(), partitionKeys.stream()).toList();
  }

  Table with(List<Column> newColumns) {
    return new Table(name, kind, newColumns, partitionKeys, key, base);
  }

  Table named(String newName) {
    return new Table(newName, kind, columns, partitionKeys, key, newName);
  }

  Table view(String viewName, Kind viewKind, List<Column> shown) {
    List<Column> keys = partitionKeys.stream().filter(shown::contains).toList();
    return new Table(viewName, viewKind, shown, keys, List.of(), base);
  }

  /** A list with an item for each column, from which shrinking can take a column everywhere. */
  String list(List<Column> listed, Function<Column, String> item) {
    return IntStream.range(0, listed.size())
        .mapToObj(
            i -> {
              Column column = listed.get(i);
              String text = item.apply(column);
              return i == 0 ? text : Markup.optional(base + "." + column.name(), ", " + text);
            })
        .collect(joining());
  }

  static String names(List<Column> columns) {
    return columns.stream().map(Column::sql).collect(joining(", "));
  }
}
