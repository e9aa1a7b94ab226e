package io.maxcompute.connector.it.twins.generate;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Spark's statements that give a table its first columns, or change them. */
final class Evolution {
  private final World world;
  private final Dice dice;
  private final Definitions definitions;

  Evolution(World world) {
    this.world = world;
    dice = world.dice;
    definitions = new Definitions(world);
  }

  static boolean takesAppends(Table table) {
    return table.kind() == Table.Kind.ORDINARY || table.kind() == Table.Kind.TRANSACTIONAL;
  }

  static boolean hasSpareColumn(Table table) {
    return table.isStored()
        && table.kind() != Table.Kind.CLUSTERED
        && table.data().size() > Math.max(1, table.key().size());
  }

  void saveAsNew(Draft draft) {
    Table source = world.readable();
    Table table = definitions.copyOf(draft, source, dice.name("t"));
    String select = definitions.select(source, table);
    String keys = table.partitionKeys().stream().map(Column::name).collect(Collectors.joining(","));
    draft
        .maxCompute(
            save(
                table,
                dice.pick("append", "overwrite", "errorifexists", "ignore"),
                keys.isEmpty() ? "" : "; partitionBy=" + keys,
                select))
        .own(
            "CREATE TABLE %s%s AS %s"
                .formatted(table.name(), definitions.storage(table, ""), select));
    definitions.made(draft, table);
  }

  void saveAndIgnore(Draft draft) {
    Table table = world.pick(Table::isStored);
    draft
        .writes(table)
        .maxCompute(save(table, "ignore", "", "SELECT * FROM " + table.name()))
        .own("CREATE TABLE IF NOT EXISTS %s (n INT) USING parquet".formatted(table.name()));
  }

  void mergeSchema(Draft draft) {
    Table table = world.pick(Evolution::takesAppends);
    // A DataFrame's text has no length.
    Type type =
        Stream.generate(() -> world.types.any(false))
            .filter(each -> !each.sql().contains("CHAR"))
            .findFirst()
            .orElseThrow();
    Column added = new Column(dice.name("more"), type, true);
    String select =
        "SELECT CAST(%s AS %s) AS %s, %s FROM %s"
            .formatted(
                world.types.value(type, false),
                type.sql(),
                added.sql(),
                Table.names(table.columns()),
                table.name());
    Table wider = table.with(Stream.concat(table.columns().stream(), Stream.of(added)).toList());
    draft
        .maxCompute(save(table, "append", "; mergeSchema=true", select))
        .own("ALTER TABLE %s ADD COLUMNS (%s %s)".formatted(table.name(), added.sql(), type.sql()))
        .own("INSERT INTO %s BY NAME %s".formatted(table.name(), select));
    definitions.made(draft, wider);
  }

  /** Parquet tables do neither, so the own twin is copied. */
  void renameOrDropColumn(Draft draft) {
    Table table = world.pick(Evolution::hasSpareColumn);
    Column old = dice.pick(table.columnsExcept(table.fullKey()));
    Column renamed = new Column(dice.name("Other"), old.type(), old.nullable());
    boolean drops = dice.percent(50);
    List<Column> kept = drops ? table.columnsExcept(List.of(old)) : table.columns();
    String items =
        kept.stream()
            .map(column -> column.sql() + (column.equals(old) ? " AS " + renamed.sql() : ""))
            .collect(Collectors.joining(", "));
    draft
        .maxCompute(
            "ALTER TABLE "
                + table.name()
                + (drops
                    ? " DROP COLUMN " + old.sql()
                    : " RENAME COLUMN " + old.sql() + " TO " + renamed.sql()))
        .own(
            "CREATE TABLE replacement%s AS SELECT %s FROM %s"
                .formatted(definitions.storage(table, ""), items, table.name()))
        .own("DROP TABLE " + table.name())
        .own("ALTER TABLE replacement RENAME TO " + table.name());
    definitions.made(
        draft,
        table.with(kept.stream().map(column -> column.equals(old) ? renamed : column).toList()));
  }

  private static String save(Table table, String mode, String more, String select) {
    return ".write call=save; table=%s; mode=%s%s | %s".formatted(table.name(), mode, more, select);
  }
}
