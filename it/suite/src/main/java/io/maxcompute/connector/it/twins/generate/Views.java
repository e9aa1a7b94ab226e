package io.maxcompute.connector.it.twins.generate;

import io.maxcompute.connector.it.driver.Command;
import io.maxcompute.connector.it.twins.generate.Options.Selection;
import io.maxcompute.connector.it.twins.generate.Table.Kind;
import java.util.List;
import java.util.Map;

/** Views, DataFrames and temporary tables, which later statements read after the table changed. */
final class Views {
  private final World world;
  private final Dice dice;
  private final Conditions conditions;
  private final Options options;

  Views(World world) {
    this.world = world;
    dice = world.dice;
    conditions = new Conditions(world);
    options = new Options(world);
  }

  /**
   * A DataFrame of a Parquet table may keep a list of files that are gone, so the own twin always
   * has a view, which Spark resolves anew.
   */
  void ofQuery(Draft draft) {
    Table table = world.pick(Table::isStored);
    boolean frame = world.spark && dice.percent(60);
    Table view =
        table.view(dice.name("v"), frame ? Kind.FRAME : Kind.VIEW, dice.some(table.columns(), 6));
    String query = select(view) + conditions.where(table, "", 40);
    String create = "CREATE TEMPORARY VIEW %s AS %s".formatted(view.name(), query);
    draft
        .maxCompute(frame ? ".frame name=%s | %s".formatted(view.name(), query) : create)
        .own(create)
        .then(() -> world.put(view));
  }

  /** The table by the connector's name and options, without the catalog. */
  void ofOptions(Draft draft) {
    Table table = world.pick(Table::isStored);
    boolean frame = world.spark && dice.percent(60);
    List<Column> shown = world.spark ? table.columns() : dice.some(table.columns(), 8);
    Table view = table.view(dice.name("v"), frame ? Kind.FRAME : Kind.VIEW, shown);
    Map<String, String> given = options.forRead();
    given.put("table", table.name());
    String query = select(view);
    if (options.mayNamePartition(table) && dice.percent(40)) {
      Selection selection = options.select(dice.some(table.partitionKeys(), 2));
      given.put("partition", options.partition(selection));
      query += " WHERE " + options.condition(selection);
    }
    if (frame) {
      draft.maxCompute(".load name=%s; %s".formatted(view.name(), Command.formatPairs(given)));
    } else if (world.spark) {
      draft.maxCompute(
          "CREATE TEMPORARY VIEW %s USING maxcompute OPTIONS (%s)"
              .formatted(view.name(), Options.quoted(given)));
    } else {
      boolean declaresKeys =
          view.isPartitioned()
              && view.partitionKeys().equals(table.partitionKeys())
              && dice.percent(50);
      draft.maxCompute(
          "CREATE TEMPORARY TABLE %s (%s)%s WITH ('connector' = 'maxcompute', %s, %s)"
              .formatted(
                  view.name(),
                  Definitions.declarations(view),
                  declaresKeys ? " PARTITIONED BY (" + Table.names(view.partitionKeys()) + ")" : "",
                  Options.quoted(world.connection),
                  Options.quoted(given)));
    }
    draft
        .own("CREATE TEMPORARY VIEW %s AS %s".formatted(view.name(), query))
        .then(() -> world.put(view));
  }

  void reuseFrame(Draft draft) {
    Table frame = world.pick(table -> table.kind() == Kind.FRAME);
    String condition = dice.percent(50) ? "true" : conditions.on(frame, "");
    draft
        .maxCompute(".filter name=%s | %s".formatted(frame.name(), condition))
        .own("SELECT * FROM %s WHERE %s".formatted(frame.name(), condition));
  }

  /** A table of another connector, which the MaxCompute twin declares under its catalog. */
  void ofFiles(Draft draft) {
    Table table = world.pick(Table::isStored);
    String name = dice.name("f");
    Table files =
        new Table(name, Kind.FILES, dice.some(table.columns(), 3), List.of(), List.of(), name);
    draft
        .both(
            "CREATE TEMPORARY TABLE %s (%s) WITH (%s)"
                .formatted(name, Definitions.declarations(files), Definitions.FILES))
        .both(
            "INSERT INTO %s SELECT %s FROM %s"
                .formatted(name, files.list(files.columns(), Column::sql), table.name()))
        .then(() -> world.put(files));
  }

  private static String select(Table view) {
    return "SELECT %s FROM %s".formatted(view.list(view.columns(), Column::sql), view.base());
  }
}
