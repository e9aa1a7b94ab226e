package io.maxcompute.connector.it.twins.generate;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Command;
import io.maxcompute.connector.it.twins.generate.Options.Selection;
import io.maxcompute.connector.it.twins.generate.Sources.Source;
import io.maxcompute.connector.it.twins.generate.Statement.Fact;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Appends and overwrites, in SQL and through Spark's DataFrame writers. */
final class Writes {
  private static final String MODE = "partitionOverwriteMode";
  private static final String SPARK_DYNAMIC = ".using spark.sql.sources." + MODE + "=dynamic";

  /** The name of a second Spark catalog, whose option makes every overwrite dynamic. */
  static final String DYNAMIC_CATALOG = "dynamic";

  private final World world;
  private final Dice dice;
  private final Options options;
  private final Sources sources;

  Writes(World world) {
    this.world = world;
    dice = world.dice;
    options = new Options(world);
    sources = new Sources(world);
  }

  /** Another client adds rows, and may spell the partition {@code hh=1} as {@code hh=01}. */
  void load(Draft draft, Table table) {
    draft
        .writes(table)
        .own(
            "INSERT INTO %s %s"
                .formatted(table.name(), sources.values(draft, table, table.columns(), false)))
        .service(
            ".load partitionKeys=%d; zeros=%b"
                .formatted(table.partitionKeys().size(), dice.percent(50)));
    if (table.kind() == Table.Kind.KEYED) {
      draft.fact(Fact.UPSERTS, "true");
    }
  }

  void insert(Draft draft, boolean overwrite, boolean byName) {
    Table table = target(draft, overwrite);
    Map<String, String> given = options.forWrite(table);
    String catalog = overwrite ? overwriteMode(draft, given, options.hasHints(), true) : "";
    Selection fixed = dice.percent(45) ? options.leadingKeys(table, 1) : Selection.NONE;
    String clause = options.clause(table, fixed);
    List<Column> columns = table.columnsExcept(fixed.keys());
    String names = "";
    if (byName) {
      boolean sparkByName = world.spark && dice.percent(40);
      columns = sparkByName ? dice.shuffled(columns) : named(draft, table, columns);
      names = sparkByName ? " BY NAME" : " (" + table.list(columns, Column::sql) + ")";
    }
    Source source = sources.any(draft, table, columns);
    draft.both(
        emptying(table, fixed, overwrite)
            + "INSERT %s %s%s%s%s%s %s"
                .formatted(
                    overwrite ? "OVERWRITE" : "INTO",
                    Markup.either(catalog, ""),
                    table.name(),
                    options.hint(given),
                    clause,
                    names,
                    rows(draft, source, overwrite)));
  }

  /** The option {@code partition} in place of a PARTITION clause. */
  void insertWithOption(Draft draft) {
    boolean overwrite = !world.streaming && dice.percent(60);
    Table picked = world.pick(each -> each.isStored() && each.isPartitioned());
    if (!world.spark
        && picked.columns().stream()
            .flatMap(column -> column.type().parts().stream())
            .anyMatch(part -> part.type().isNested())) {
      // Flink cannot parse a ROW inside a ROW in the VALUES of a subquery.
      insert(draft, overwrite, false);
      return;
    }
    Table table = target(draft, overwrite, picked);
    Selection fixed = options.leadingKeys(table, 1);
    Map<String, String> given = options.forWrite(table);
    given.put("partition", options.partition(fixed));
    List<Column> columns = table.columnsExcept(fixed.keys());
    String rows = rows(draft, sources.any(draft, table, columns), overwrite);
    String verb = overwrite ? "INSERT OVERWRITE " : "INSERT INTO ";
    List<String> all = new ArrayList<>();
    for (Column column : table.columns()) {
      int key = fixed.keys().indexOf(column);
      all.add(
          key < 0
              ? "q." + column.sql()
              : world.types.typed(fixed.values().get(key), column.type()));
    }
    draft
        .maxCompute(
            "%s%s%s SELECT %s FROM (%s) q(%s)"
                .formatted(
                    verb,
                    table.name(),
                    options.hint(given),
                    String.join(", ", all),
                    rows,
                    Table.names(columns)))
        .own(
            emptying(table, fixed, overwrite)
                + verb
                + table.name()
                + options.clause(table, fixed)
                + " "
                + rows);
  }

  /** {@code write().format("maxcompute").save()}, which matches columns by name. */
  void save(Draft draft) {
    boolean overwrite = dice.percent(55);
    Table table = target(draft, overwrite);
    Map<String, String> given = options.forWrite(table);
    if (overwrite) {
      overwriteMode(draft, given, true, false);
    }
    Selection fixed = dice.percent(45) ? options.leadingKeys(table, 1) : Selection.NONE;
    if (!fixed.keys().isEmpty()) {
      given.put("partition", options.partition(fixed));
    }
    List<Column> columns = dice.shuffled(table.columnsExcept(fixed.keys()));
    sequence(draft, table, given);
    Source source = sources.exact(draft, table, columns);
    draft
        .maxCompute(write("write", "save; mode=" + mode(overwrite), table.name(), given, source))
        .own(ownInsert(draft, table, overwrite, fixed, columns, source));
  }

  /** {@code write().insertInto()} by position, or {@code saveAsTable()} by name. */
  void writeToCatalog(Draft draft) {
    boolean overwrite = dice.percent(40);
    boolean byName = !overwrite && dice.percent(50);
    Table table = target(draft, overwrite);
    Map<String, String> given = options.forWrite(table);
    String catalog = overwrite ? overwriteMode(draft, given, true, true) : "";
    List<Column> columns = byName ? dice.shuffled(table.columns()) : table.columns();
    Source source = sources.any(draft, table, columns);
    String call = (byName ? "saveAsTable" : "insertInto") + "; mode=" + mode(overwrite);
    draft
        .maxCompute(write("write", call, catalog + table.name(), given, source))
        .own(ownInsert(draft, table, overwrite, Selection.NONE, columns, source));
  }

  /** {@code writeTo()}. Parquet tables do not take it, so the own twin runs its SQL. */
  void writeTo(Draft draft) {
    boolean overwrite = dice.percent(70);
    Table table = target(draft, overwrite);
    Map<String, String> given = options.forWrite(table);
    Selection fixed = Selection.NONE;
    String call = "append";
    if (overwrite && dice.percent(40)) {
      call = "overwritePartitions";
      draft.own(SPARK_DYNAMIC);
    } else if (overwrite) {
      fixed = options.leadingKeys(table, 0);
      call = "overwrite; where=" + (fixed.keys().isEmpty() ? "true" : fixed.condition());
    } else {
      sequence(draft, table, given);
    }
    List<Column> columns = dice.shuffled(table.columnsExcept(fixed.keys()));
    Source source = sources.any(draft, table, columns);
    Source whole =
        fixed.keys().isEmpty()
            ? source
            : new Source(
                "SELECT *, %s FROM (%s)"
                    .formatted(fixed.format("%2$s AS %1$s", ", "), source.sql()),
                source.readsTarget());
    draft
        .maxCompute(write("writeTo", call, table.name(), given, whole))
        .own(ownInsert(draft, table, overwrite, fixed, columns, source));
  }

  private Table target(Draft draft, boolean overwrite) {
    Table table = world.pick(Table::isStored);
    // Most appends look for a table that takes them.
    boolean refused = !overwrite && table.kind() == Table.Kind.CLUSTERED;
    return target(draft, overwrite, refused ? world.pick(Table::isStored) : table);
  }

  private static Table target(Draft draft, boolean overwrite, Table table) {
    if (!overwrite && table.kind() == Table.Kind.CLUSTERED) {
      draft.mayRefuse(Refusal.CLUSTERED_APPEND);
    } else if (!overwrite && table.kind() == Table.Kind.KEYED) {
      draft.fact(Fact.UPSERTS, "true");
    }
    draft.writes(table);
    return table;
  }

  /** The columns in another order, at times without one that may be NULL. */
  private List<Column> named(Draft draft, Table table, List<Column> columns) {
    List<Column> named = dice.shuffled(columns);
    Column last = named.get(named.size() - 1);
    if (named.size() > 1
        && last.nullable()
        && !table.fullKey().contains(last)
        && dice.percent(50)) {
      if (table.kind() == Table.Kind.KEYED && !world.spark) {
        draft.mayRefuse(Refusal.PARTIAL_UPSERT);
      } else if (world.engine == Engine.SPARK_3_5) {
        draft.mayRefuse(Refusal.MISSING_COLUMN);
      }
      return named.subList(0, named.size() - 1);
    }
    return named;
  }

  private void sequence(Draft draft, Table table, Map<String, String> given) {
    List<Column> candidates =
        table.columnsExcept(table.fullKey()).stream()
            .filter(column -> column.type().family() == Type.Family.INTEGER && !column.nullable())
            .toList();
    if (draft.statement().fact(Fact.UPSERTS).isPresent() && !candidates.isEmpty()) {
      String column = dice.pick(candidates).name();
      given.put("sink.sequence-column", column);
      draft.fact(Fact.SEQUENCE, column);
    }
  }

  /**
   * Makes half of Spark's overwrites dynamic, at one of the levels where that can be set.
   *
   * @return what to put before the table's name
   */
  private String overwriteMode(
      Draft draft, Map<String, String> given, boolean takesOptions, boolean inCatalog) {
    if (!world.spark || dice.percent(45)) {
      return "";
    }
    int level = dice.between(0, 4);
    if (level == 4 && takesOptions) {
      draft.maxCompute(".using spark.maxcompute." + MODE + "=dynamic");
      given.put(MODE, "static");
      return "";
    }
    draft.own(SPARK_DYNAMIC);
    if (level == 0 && takesOptions) {
      given.put(MODE, "dynamic");
    } else if (level == 1 && inCatalog) {
      return DYNAMIC_CATALOG + ".demo.";
    } else {
      draft.maxCompute(level == 2 ? SPARK_DYNAMIC : ".using spark.maxcompute." + MODE + "=dynamic");
    }
    return "";
  }

  /**
   * Flink's file system connector fails to empty a fully named partition that gets no rows, so this
   * does it.
   */
  private String emptying(Table table, Selection fixed, boolean overwrite) {
    boolean inFull = table.isPartitioned() && fixed.keys().equals(table.partitionKeys());
    return overwrite && inFull && !world.spark
        ? Markup.either("", fixed.delete(table) + " | ")
        : "";
  }

  private String ownInsert(
      Draft draft,
      Table table,
      boolean overwrite,
      Selection fixed,
      List<Column> columns,
      Source source) {
    return "INSERT %s %s%s (%s) %s"
        .formatted(
            overwrite ? "OVERWRITE" : "INTO",
            table.name(),
            options.clause(table, fixed),
            table.list(columns, Column::sql),
            rows(draft, source, overwrite));
  }

  private String rows(Draft draft, Source source, boolean overwrite) {
    if (!world.spark || !overwrite || !source.readsTarget()) {
      return source.sql();
    }
    // Spark will not overwrite the files that it is reading.
    draft.own(".snapshot name=earlier | " + source.sql());
    return Markup.either(source.sql(), "SELECT * FROM earlier");
  }

  private static String write(
      String verb, String call, String table, Map<String, String> given, Source source) {
    return ".%s call=%s; table=%s; %s | %s"
        .formatted(verb, call, table, Command.formatPairs(given), source.sql());
  }

  private static String mode(boolean overwrite) {
    return overwrite ? "overwrite" : "append";
  }
}
