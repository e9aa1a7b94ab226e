package io.maxcompute.connector.it.twins.generate;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.twins.generate.Options.Selection;
import io.maxcompute.connector.it.twins.generate.Statement.Fact;
import io.maxcompute.connector.it.twins.generate.Table.Kind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/** Statements that make, change and remove tables. */
final class Definitions {
  static final String FILES = "'connector' = 'filesystem', 'format' = 'exact', 'path' = '{folder}'";
  private static final List<String> NAMES =
      List.of(
          "id",
          "v",
          "ds",
          "hh",
          "n",
          "amount",
          "UserId",
          "REGION",
          "camelCase",
          "select",
          "order",
          "from",
          "table",
          "date",
          "value",
          "partition",
          "_u",
          "a1");

  private final World world;
  private final Dice dice;
  private final Conditions conditions;
  private final Queries queries;
  private final Options options;

  Definitions(World world) {
    this.world = world;
    dice = world.dice;
    conditions = new Conditions(world);
    queries = new Queries(world);
    options = new Options(world);
  }

  Table randomTable(Kind kind, boolean inService) {
    Iterator<String> names = dice.shuffled(NAMES).stream().map(this::asShown).iterator();
    List<Column> key = new ArrayList<>();
    for (int i = kind == Kind.KEYED ? dice.between(1, 2) : 0; i > 0; i--) {
      key.add(new Column(names.next(), world.types.primaryKey(), false));
    }
    List<Column> data = new ArrayList<>(key);
    for (int i = dice.between(1, 4); i > 0; i--) {
      boolean clusters = kind == Kind.CLUSTERED && i == 1;
      Type type = clusters ? world.types.primaryKey() : world.types.any(inService);
      data.add(new Column(names.next(), type, dice.percent(80)));
    }
    List<Column> partitionKeys = new ArrayList<>();
    for (int i = dice.pick(List.of(0, 0, 1, 1, 1, 2, 2, 3)); i > 0; i--) {
      // Flink's file system connector takes a folder whose name starts with _ for a hidden one.
      String name = world.spark ? names.next() : names.next().replace("_", "");
      partitionKeys.add(new Column(name, world.types.partitionKey(), true));
    }
    List<Column> columns = dice.shuffled(data);
    columns.addAll(partitionKeys);
    String name = dice.name("t");
    return new Table(name, kind, columns, partitionKeys, key, name);
  }

  void create(Draft draft) {
    Kind kind = dice.pick(List.of(Kind.ORDINARY, Kind.ORDINARY, Kind.KEYED, Kind.TRANSACTIONAL));
    Table table = inAnyOrder(draft, randomTable(kind, false));
    String key = table.fullKey().stream().map(Column::name).collect(joining(","));
    String properties =
        switch (kind) {
          case KEYED -> world.spark ? " TBLPROPERTIES ('primary-key' = '%s')".formatted(key) : "";
          case TRANSACTIONAL ->
              world.spark
                  ? " TBLPROPERTIES ('transactional' = 'true')"
                  : " WITH ('properties.transactional' = 'true')";
          default -> "";
        };
    String constraint =
        kind == Kind.KEYED && !world.spark
            ? ", PRIMARY KEY (%s) NOT ENFORCED".formatted(Table.names(table.fullKey()))
            : "";
    String sql =
        "CREATE TABLE %s (%s%s)%s"
            .formatted(
                table.name(),
                declarations(table),
                Markup.either(constraint, ""),
                storage(table, properties));
    draft.maxCompute(inMixedCase(sql)).own(sql);
    made(draft, table);
  }

  /** MaxCompute's own SQL has kinds of table and types that no engine declares. */
  void createInService(Draft draft) {
    Kind kind =
        dice.pick(
            List.of(Kind.ORDINARY, Kind.ORDINARY, Kind.KEYED, Kind.TRANSACTIONAL, Kind.CLUSTERED));
    Table table = randomTable(kind, true);
    StringBuilder sql = new StringBuilder("CREATE TABLE " + table.name() + " (");
    sql.append(table.list(table.data(), column -> declaration(column, column.type().stored())));
    if (kind == Kind.KEYED) {
      sql.append(", PRIMARY KEY (%s)".formatted(Table.names(table.key())));
    }
    sql.append(')');
    if (table.isPartitioned()) {
      sql.append(
          table.partitionKeys().stream()
              .map(column -> declaration(column, column.type().stored()))
              .collect(joining(", ", " PARTITIONED BY (", ")")));
    }
    if (kind == Kind.CLUSTERED) {
      Column by =
          dice.pick(
              table.data().stream()
                  .filter(
                      column -> column.type().isExact() && !column.type().stored().equals("JSON"))
                  .toList());
      sql.append(" CLUSTERED BY (%1$s) SORTED BY (%1$s) INTO 4 BUCKETS".formatted(by.sql()));
    } else if (kind != Kind.ORDINARY) {
      sql.append(" TBLPROPERTIES ('transactional' = 'true')");
    }
    draft
        .service(inMixedCase(sql.toString()))
        .own(
            "CREATE TABLE %s (%s)%s"
                .formatted(table.name(), declarations(table), storage(table, "")));
    made(draft, table);
  }

  void createAs(Draft draft) {
    if (!world.spark && dice.percent(50)) {
      draft.maxCompute(".using table.rtas-ctas.atomicity-enabled=true");
    }
    Table source = world.readable();
    Table table = copyOf(draft, source, dice.name("t"));
    draft.both(
        "CREATE TABLE %s%s AS %s"
            .formatted(table.name(), storage(table, ""), select(source, table)));
    made(draft, table);
  }

  void replaceAs(Draft draft) {
    Table old = world.pick(Table::isStored);
    Table source = world.readable();
    if (!world.spark) {
      if (dice.percent(90)) {
        draft.maxCompute(".using table.rtas-ctas.atomicity-enabled=true");
      } else {
        draft.mayRefuse(Refusal.REPLACE_NOT_ATOMIC);
      }
    }
    Table table = copyOf(draft, source, old.name());
    String rest = storage(table, "") + " AS " + select(source, table);
    // Spark replaces no Parquet table, and Flink drops the table that the query is about to read.
    draft
        .maxCompute(dice.pick("REPLACE TABLE ", "CREATE OR REPLACE TABLE ") + old.name() + rest)
        .own("CREATE TABLE replacement" + rest)
        .own("DROP TABLE " + old.name())
        .own("ALTER TABLE replacement RENAME TO " + old.name());
    made(draft, table);
  }

  void addColumn(Draft draft) {
    Table table = world.pick(Table::isStored);
    Column added =
        new Column(asShown(dice.name(dice.pick("more", "More"))), world.types.any(false), true);
    List<Column> columns = new ArrayList<>(table.columns());
    String place = "";
    if (world.spark || !table.isPartitioned()) {
      columns.add(added);
    } else if (dice.percent(20)) {
      columns.add(added);
      draft.mayRefuse(Refusal.COLUMN_ORDER);
    } else {
      Column last = table.data().get(table.data().size() - 1);
      columns.add(columns.indexOf(last) + 1, added);
      place = " AFTER " + last.sql();
    }
    draft
        .writes(table)
        .both(
            "ALTER TABLE %s ADD %s(%s %s%s)"
                .formatted(
                    table.name(),
                    world.spark ? "COLUMNS " : "",
                    added.sql(),
                    added.type().sql(),
                    place))
        .then(() -> world.put(asTheEngineKeepsIt(table.with(columns))));
  }

  void truncate(Draft draft) {
    Table table = world.pick(Table::isStored);
    String sql = "TRUNCATE TABLE " + table.name();
    draft.writes(table).maxCompute(sql).own(delete(table, Selection.NONE));
  }

  void dropPartition(Draft draft) {
    Table table = world.pick(each -> each.isStored() && each.isPartitioned());
    Selection partition = options.select(table.partitionKeys());
    String sql =
        "ALTER TABLE %s DROP IF EXISTS%s".formatted(table.name(), options.clause(table, partition));

    draft.writes(table).maxCompute(sql).own(delete(table, partition));
  }

  /** The own twins know their partitions only as folders, which they cannot drop or truncate. */
  private String delete(Table table, Selection partition) {
    if (!world.spark) {
      return partition.delete(table);
    }
    return "INSERT OVERWRITE %s%s SELECT %s WHERE false"
        .formatted(
            table.name(),
            options.clause(table, partition),
            table.list(
                table.columnsExcept(partition.keys()),
                column -> world.types.value(column.type(), false)));
  }

  void rename(Draft draft) {
    Table table = world.pick(Table::isStored);
    Table renamed = table.named(dice.name("t"));
    draft
        .fact(Fact.DROPS, table.name())
        .writes(renamed)
        .both("ALTER TABLE %s RENAME TO %s".formatted(table.name(), renamed.name()))
        .then(
            () -> {
              world.forget(table);
              world.put(renamed);
            });
  }

  /** MaxCompute shows every name in lower case, and only Flink tells the cases apart. */
  private String asShown(String name) {
    return world.spark ? name : name.toLowerCase(Locale.ROOT);
  }

  private String inMixedCase(String definition) {
    return NAMES.stream()
        .reduce(
            definition, (sql, name) -> sql.replace("`" + asShown(name) + "`", "`" + name + "`"));
  }

  static String declarations(Table table) {
    return table.list(table.columns(), column -> declaration(column, column.type().sql()));
  }

  private static String declaration(Column column, String type) {
    return column.sql() + " " + type + (column.nullable() ? "" : " NOT NULL");
  }

  /** What follows the columns of a CREATE TABLE. */
  String storage(Table table, String properties) {
    String partitioning =
        table.isPartitioned() ? " PARTITIONED BY (" + Table.names(table.partitionKeys()) + ")" : "";
    return world.spark
        ? Markup.either("", " USING parquet") + partitioning + Markup.either(properties, "")
        : partitioning + Markup.either(properties, " WITH (" + FILES + ")");
  }

  /** A table of some of the source's columns, and at times of one that the query computes. */
  Table copyOf(Draft draft, Table source, String name) {
    // Flink 1.20 has no PARTITIONED BY in these statements.
    List<Column> keys =
        world.engine != Engine.FLINK_1_20 && dice.percent(70)
            ? dice.some(keptByCopy(source.partitionKeys()), 2)
            : List.of();
    List<Column> columns = new ArrayList<>(dice.some(keptByCopy(source.columnsExcept(keys)), 4));
    if (columns.isEmpty() || dice.percent(30)) {
      columns.add(new Column(dice.name("answer"), Types.STRING, false));
    }
    columns.addAll(keys);
    return inAnyOrder(draft, new Table(name, Kind.ORDINARY, columns, keys, List.of(), name));
  }

  /**
   * Flink gives a literal a tight type, so its CREATE TABLE AS widens these types in MaxCompute.
   * The twins would then differ in their columns on purpose.
   */
  private List<Column> keptByCopy(List<Column> columns) {
    return columns.stream()
        .filter(
            column ->
                world.spark
                    || !(column.type().sql().contains("CHAR")
                        || (column.type().sql().startsWith("DECIMAL") && !column.nullable())))
        .toList();
  }

  String select(Table source, Table table) {
    List<String> items = new ArrayList<>();
    for (Column column : table.columns()) {
      if (source.columns().contains(column)) {
        items.add(column.sql());
      } else {
        // Flink's own table would take the type VARCHAR(3), and cut the values of later inserts.
        String answer =
            "CASE WHEN %s THEN 'yes' ELSE 'no' END".formatted(conditions.on(source, ""));
        items.add(Markup.either(answer, "CAST(" + answer + " AS STRING)") + " AS " + column.sql());
      }
    }
    return "SELECT %s FROM %s%s"
        .formatted(
            String.join(", ", items), queries.from(source), conditions.where(source, "", 40));
  }

  private Table inAnyOrder(Draft draft, Table table) {
    Table declared =
        dice.percent(world.spark ? 30 : 20) ? table.with(dice.shuffled(table.columns())) : table;
    if (!world.spark && !declared.columns().equals(declared.keysLast())) {
      draft.mayRefuse(Refusal.COLUMN_ORDER);
    }
    return declared;
  }

  void made(Draft draft, Table table) {
    draft
        .writes(table)
        .then(
            () -> {
              world.forget(table);
              world.put(asTheEngineKeepsIt(table));
            });
  }

  private Table asTheEngineKeepsIt(Table table) {
    return world.spark ? table.with(table.keysLast()) : table;
  }
}
