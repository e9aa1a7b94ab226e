package io.maxcompute.connector.it.twins.generate;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Command;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Generates one script's statements. Each uses the tables that the earlier ones left. To add a kind
 * of statement, write a method that fills a {@link Draft}, and offer it in the constructor.
 *
 * <p>In a command, {@code {endpoint}} stands for the emulator, {@code {folder}} for a new empty
 * folder, and {@code {database}} for a name that no other script uses.
 */
public final class Generator {
  static final String OPENING = "open the sessions";
  static final Map<String, String> CONNECTION =
      new TreeMap<>(
          Map.of(
              "endpoint",
              "{endpoint}",
              "project",
              Emulator.PROJECT,
              "access-key-id",
              Emulator.ACCESS_KEY_ID,
              "access-key-secret",
              Emulator.ACCESS_KEY_SECRET));

  private record Offer(String kind, int weight, BooleanSupplier possible, Consumer<Draft> maker) {}

  private final World world;
  private final Dice dice;
  private final Definitions definitions;
  private final Writes writes;
  private final List<Offer> offers = new ArrayList<>();
  private final Set<String> loaded = new HashSet<>();
  private boolean opened;

  public Generator(Engine engine, long seed) {
    world = new World(engine, seed);
    dice = world.dice;
    definitions = new Definitions(world);
    writes = new Writes(world);
    Queries queries = new Queries(world);
    Views views = new Views(world);
    BooleanSupplier always = () -> true;
    BooleanSupplier spark = () -> world.spark;
    BooleanSupplier batch = () -> !world.streaming;
    BooleanSupplier partitioned = () -> world.has(each -> each.isStored() && each.isPartitioned());
    BooleanSupplier hinted = () -> partitioned.getAsBoolean() && new Options(world).hasHints();

    offer("filter", 20, always, queries::filter);
    offer("projection", 10, always, queries::projection);
    offer("aggregate", 9, always, queries::aggregate);
    offer("limit", 6, always, queries::limit);
    offer("join", 4, always, queries::join);
    offer("self-join", 4, always, queries::selfJoin);
    offer("union", 4, always, queries::union);
    offer("lookup join", 3, () -> !world.spark, queries::lookup);
    offer("max_pt", 2, () -> world.has(Queries::hasLatestPartition), queries::latestPartition);

    offer("append by position", 5, always, draft -> writes.insert(draft, false, false));
    offer("append by name", 4, always, draft -> writes.insert(draft, false, true));
    offer("overwrite by position", 5, batch, draft -> writes.insert(draft, true, false));
    offer("overwrite by name", 3, batch, draft -> writes.insert(draft, true, true));
    offer("insert with a partition option", 2, hinted, writes::insertWithOption);
    offer("DataFrame save", 4, spark, writes::save);
    offer("DataFrame into a catalog", 2, spark, writes::writeToCatalog);
    offer("DataFrame writeTo", 3, spark, writes::writeTo);

    Changes changes = new Changes(world);
    BooleanSupplier keyed = () -> !world.streaming && world.has(Changes::isKeyed);
    offer("update", 10, keyed, changes::updateByKey);
    offer("delete", 4, keyed, changes::deleteByKey);
    offer("merge", 12, () -> world.spark && keyed.getAsBoolean(), changes::merge);
    offer(
        "delete partitions",
        2,
        () -> !world.streaming && world.has(Changes::hasPartitionsToDelete),
        changes::deletePartitions);
    offer(
        "change without a key",
        6,
        () -> !world.streaming && world.has(Changes::isKeyless),
        changes::changeWithoutKey);
    offer("create table", 1, always, definitions::create);
    offer("create table as", 3, always, definitions::createAs);
    offer("replace table as", 2, always, definitions::replaceAs);
    offer("add column", 2, always, definitions::addColumn);
    Evolution evolution = new Evolution(world);
    offer("save to a new table", 3, spark, evolution::saveAsNew);
    offer("save that is ignored", 1, spark, evolution::saveAndIgnore);
    offer(
        "mergeSchema",
        2,
        () -> world.spark && world.has(Evolution::takesAppends),
        evolution::mergeSchema);
    offer(
        "rename or drop column",
        3,
        () -> world.spark && world.has(Evolution::hasSpareColumn),
        evolution::renameOrDropColumn);
    offer(
        "old version",
        14,
        () -> !world.streaming && world.has(OldVersions::hasKey),
        new OldVersions(world)::read);
    offer("truncate", 1, batch, definitions::truncate);
    offer("drop partition", 1, partitioned, definitions::dropPartition);
    offer("rename", 1, always, definitions::rename);

    offer("view of a query", 2, always, views::ofQuery);
    offer("view with options", 3, always, views::ofOptions);
    offer("table of files", 2, () -> !world.spark && !world.streaming, views::ofFiles);
    offer(
        "DataFrame reused",
        6,
        () -> world.has(table -> table.kind() == Table.Kind.FRAME),
        views::reuseFrame);
  }

  public Draft next() {
    if (!opened) {
      opened = true;
      return draft(OPENING, world.spark ? this::openSpark : this::openFlink);
    }
    for (Table table : world.tables(Table::isStored)) {
      if (loaded.add(table.name()) && (loaded.size() <= 2 || dice.percent(30))) {
        return draft("load by another client", draft -> writes.load(draft, table));
      }
    }
    if (world.tables(Table::isStored).size() < 2) {
      return dice.percent(50)
          ? draft("create table", definitions::create)
          : draft("create table in MaxCompute", definitions::createInService);
    } else if (dice.percent(3)) {
      return draft("load by another client", d -> writes.load(d, world.pick(Table::isStored)));
    }
    List<Offer> tickets = new ArrayList<>();
    for (Offer offer : offers) {
      if (offer.possible.getAsBoolean()) {
        tickets.addAll(Collections.nCopies(offer.weight, offer));
      }
    }
    Offer offer = dice.pick(tickets);
    return draft(offer.kind, offer.maker);
  }

  private void offer(String kind, int weight, BooleanSupplier possible, Consumer<Draft> maker) {
    offers.add(new Offer(kind, weight, possible, maker));
  }

  private static Draft draft(String kind, Consumer<Draft> maker) {
    Draft draft = new Draft(kind);
    maker.accept(draft);
    return draft;
  }

  private void openSpark(Draft draft) {
    Options options = new Options(world);
    draft.both(".set spark.sql.ui.explainMode=simple; spark.sql.session.timeZone=" + zone());
    // Compiling a plan takes longer than running it on a few rows, so most scripts interpret
    // theirs.
    String interpreted =
        ".set spark.sql.codegen.wholeStage=false; spark.sql.codegen.factoryMode=NO_CODEGEN;"
            + " spark.sql.adaptive.enabled=false";
    if (dice.percent(85)) {
      draft.maxCompute(interpreted);
    }
    draft.maxCompute(set("spark.maxcompute.", world.connection));
    draft.maxCompute(set("spark.maxcompute.", options.defaults()));
    for (String catalog : List.of("mc", Writes.DYNAMIC_CATALOG)) {
      draft.maxCompute(
          ".set spark.sql.catalog.%s=io.maxcompute.connector.spark.MaxComputeCatalog"
              .formatted(catalog));
    }
    draft
        .maxCompute(set("spark.sql.catalog.mc.", options.defaults()))
        .maxCompute(
            ".set spark.sql.catalog.%s.partitionOverwriteMode=dynamic"
                .formatted(Writes.DYNAMIC_CATALOG))
        .maxCompute("USE mc." + Emulator.PROJECT)
        .own(interpreted)
        .own(
            ".set fs.file.impl=io.maxcompute.connector.it.spark.PlainFileSystem; fs.file.impl.disable.cache=true")
        // Parquet's own filters and statistics mistake NaN and -0.0.
        .own(
            ".set spark.sql.parquet.filterPushdown=false; spark.sql.parquet.compression.codec=none")
        .own(
            ".set spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED; spark.sql.parquet.int96RebaseModeInWrite=CORRECTED")
        // Spark's catalog in memory loses partitions in a rename, and those of a padded CHAR.
        .own(".set spark.sql.hive.manageFilesourcePartitions=false")
        // With that setting, Spark's pruning by a join crashes on an empty table.
        .own(".set spark.sql.optimizer.dynamicPartitionPruning.enabled=false")
        .own(".set spark.sql.leafNodeDefaultParallelism=1; spark.sql.shuffle.partitions=1")
        .maxCompute(".set spark.sql.leafNodeDefaultParallelism=2")
        .own("CREATE DATABASE {database} LOCATION '{folder}'")
        .own("USE {database}");
  }

  private void openFlink(Draft draft) {
    Map<String, String> catalog = new TreeMap<>(world.connection);
    catalog.putAll(new Options(world).defaults());
    draft
        .both(".set table.local-time-zone=" + zone())
        // The own twin takes the plans that cost the least to start.
        .own(".set parallelism.default=1")
        .own(".set table.exec.disabled-operators=HashJoin,SortMergeJoin")
        .maxCompute(".set parallelism.default=" + dice.between(1, 2));
    if (world.streaming) {
      draft
          .maxCompute(".set execution.runtime-mode=streaming")
          // Flink 2.3 would refuse a query whose key it cannot prove, whatever the connector.
          .maxCompute(".set table.exec.sink.require-on-conflict=false");
    }
    draft
        .maxCompute(
            "CREATE CATALOG mc WITH ('type' = 'maxcompute', %s)".formatted(Options.quoted(catalog)))
        .maxCompute("USE CATALOG mc");
  }

  private String zone() {
    return dice.pick("UTC", "Asia/Shanghai", "America/Los_Angeles");
  }

  private static String set(String prefix, Map<String, String> options) {
    Map<String, String> settings = new TreeMap<>();
    options.forEach((key, value) -> settings.put(prefix + key, value));
    return ".set " + Command.formatPairs(settings);
  }

  /** Call it before the first statement. */
  public void readThroughTheStorageApi() {
    world.connection.put("storage.quota", "pay-as-you-go");
  }
}
