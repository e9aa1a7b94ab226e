package io.maxcompute.connector.it.twins.generate;

import io.maxcompute.connector.examples.launcher.Engine;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The state from which one script is generated: its engine, its random source and its tables. */
final class World {
  final Engine engine;
  final boolean spark;

  /** Whether Flink runs the MaxCompute twin in streaming mode. The own twin is always a batch. */
  final boolean streaming;

  final Dice dice;

  /** The options that lead to the emulator. */
  final Map<String, String> connection = new TreeMap<>(Generator.CONNECTION);

  final Types types;

  /** The literals of partitions that were given rows, so that later statements often name one. */
  final List<Map<Column, String>> partitions = new ArrayList<>();

  private final Map<String, Table> tables = new LinkedHashMap<>();

  World(Engine engine, long seed) {
    this.engine = engine;
    spark = engine.isSpark();
    dice = new Dice(seed * Engine.values().length + engine.ordinal());
    streaming = !spark && dice.percent(20);
    types = new Types(dice, spark);
  }

  List<Table> tables(Predicate<Table> wanted) {
    return tables.values().stream().filter(wanted).toList();
  }

  boolean has(Predicate<Table> wanted) {
    return !tables(wanted).isEmpty();
  }

  Table pick(Predicate<Table> wanted) {
    return dice.pick(tables(wanted));
  }

  /** A table or a view. */
  Table readable() {
    return pick(table -> true);
  }

  void put(Table table) {
    tables.put(table.name(), table);
  }

  /** Forgets a table and the views on it. */
  void forget(Table table) {
    tables.values().removeIf(each -> each.base().equals(table.name()));
  }
}
