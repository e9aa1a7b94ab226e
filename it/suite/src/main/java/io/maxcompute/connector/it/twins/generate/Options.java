package io.maxcompute.connector.it.twins.generate;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.twins.generate.Type.Family;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The connector's options, as each level takes them. */
final class Options {
  /** Some partition keys, each with one of its type's literals. */
  record Selection(List<Column> keys, List<String> values) {
    static final Selection NONE = new Selection(List.of(), List.of());

    String condition() {
      return format("%s = %s", " AND ");
    }

    /** The command that takes these partitions' rows from Flink's own table. */
    String delete(Table table) {
      return ".delete table=%s; partition=%s"
          .formatted(table.name(), format("%s=%s", ",").replaceAll("[`']", ""));
    }

    Selection padded() {
      List<String> padded = new ArrayList<>();
      for (int i = 0; i < keys.size(); i++) {
        boolean isShort = keys.get(i).type().sql().equals("CHAR(2)") && values.get(i).length() == 3;
        padded.add(isShort ? values.get(i).substring(0, 2) + " '" : values.get(i));
      }
      return new Selection(keys, padded);
    }

    String format(String pair, String separator) {
      List<String> pairs = new ArrayList<>();
      for (int i = 0; i < keys.size(); i++) {
        pairs.add(pair.formatted(keys.get(i).sql(), values.get(i)));
      }
      return String.join(separator, pairs);
    }
  }

  // None of these may change a result.
  private static final List<String> FOR_BOTH =
      List.of(
          "tunnel.format=record",
          "tunnel.compression=none",
          "tunnel.compression=zlib",
          "tunnel.compression=snappy");
  private static final List<String> FOR_READS = List.of("scan.streams=1", "scan.split-size=1KB");

  private final World world;
  private final Dice dice;

  Options(World world) {
    this.world = world;
    dice = world.dice;
  }

  Map<String, String> forRead() {
    return some(FOR_READS);
  }

  Map<String, String> forWrite(Table table) {
    List<String> choices = new ArrayList<>(List.of("sink.buffer-size=8MB"));
    if (table.kind() == Table.Kind.ORDINARY && !world.streaming) {
      choices.addAll(List.of("sink.mode=staged", "sink.mode=direct"));
      // A done marker adds .done to the value, so it needs a STRING key.
      if (table.isPartitioned()
          && table
              .partitionKeys()
              .get(table.partitionKeys().size() - 1)
              .type()
              .sql()
              .equals("STRING")) {
        choices.addAll(List.of("sink.done-marker=true", "sink.done-marker=true"));
      }
    }
    return some(choices);
  }

  /** For a catalog or a session, whose options also meet statements that they do not apply to. */
  Map<String, String> defaults() {
    return some(List.of("scan.streams=1", "scan.split-size=1KB", "sink.buffer-size=8MB"));
  }

  /**
   * A missing partition fails a job at once. If a stream's collect sink has not opened by then,
   * Flink 2.3 takes its TaskManager down.
   */
  boolean mayNamePartition(Table table) {
    return table.isPartitioned() && !world.streaming;
  }

  /** Whether SQL can give options to one read or write. */
  boolean hasHints() {
    return world.engine != Engine.SPARK_3_5;
  }

  /** What follows a table's name in the MaxCompute twin's SQL. */
  String hint(Map<String, String> options) {
    if (options.isEmpty() || !hasHints()) {
      return "";
    }
    String form = world.spark ? " WITH (%s)" : " /*+ OPTIONS(%s) */";
    return Markup.either(form.formatted(quoted(options)), "");
  }

  static String quoted(Map<String, String> options) {
    return options.entrySet().stream()
        .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()))
        .collect(joining(", "));
  }

  /** The first few keys, as SQL's PARTITION clause needs them. */
  Selection leadingKeys(Table table, int least) {
    List<Column> keys = table.partitionKeys();
    return select(keys.subList(0, dice.between(Math.min(least, keys.size()), keys.size())));
  }

  Selection select(List<Column> keys) {
    List<Map<Column, String>> known =
        world.partitions.stream().filter(each -> each.keySet().containsAll(keys)).toList();
    Map<Column, String> partition =
        known.isEmpty() || dice.percent(15) ? Map.of() : dice.pick(known);
    return new Selection(
        keys,
        keys.stream()
            .map(key -> partition.getOrDefault(key, dice.pick(key.type().values())))
            .toList());
  }

  String clause(Table table, Selection selection) {
    // Flink's file system connector would give a CHAR two folders, with and without its padding.
    Selection own = world.spark ? selection : selection.padded();
    // A Parquet table wants the other keys listed too.
    String others =
        table.partitionKeys().stream()
            .filter(key -> world.spark && !selection.keys().contains(key))
            .map(key -> ", " + key.sql())
            .collect(joining());
    String pairs =
        Markup.either(
            selection.format("%s = %s", ", ") + (dice.percent(50) ? others : ""),
            own.format("%s = %s", ", ") + others);
    return selection.keys().isEmpty() ? "" : " PARTITION (" + pairs + ")";
  }

  /** The value of the option {@code partition}. A number may have a leading zero. */
  String partition(Selection selection) {
    List<String> pairs = new ArrayList<>();
    for (int i = 0; i < selection.keys().size(); i++) {
      Column key = selection.keys().get(i);
      String value = selection.values().get(i).replace("'", "");
      boolean padded =
          key.type().family() == Family.INTEGER && value.length() == 1 && dice.percent(30);
      pairs.add(key.name() + "=" + (padded ? "0" : "") + value);
    }
    return String.join(",", pairs);
  }

  /** The own twin's counterpart of that option on a read. */
  String condition(Selection selection) {
    List<String> terms = new ArrayList<>();
    for (int i = 0; i < selection.keys().size(); i++) {
      Column key = selection.keys().get(i);
      String value = selection.values().get(i);
      // On Flink 2, the file system connector finds no partition for a CHAR that needs padding.
      terms.add(
          !world.spark && key.type().sql().startsWith("CHAR")
              ? "RTRIM(%s) = RTRIM(%s)".formatted(key.sql(), value)
              : key.sql() + " = " + world.types.typed(value, key.type()));
    }
    return String.join(" AND ", terms);
  }

  private Map<String, String> some(List<String> particular) {
    Map<String, String> options = new LinkedHashMap<>();
    while (dice.percent(30)) {
      String[] option = dice.pick(dice.percent(40) ? FOR_BOTH : particular).split("=", 2);
      options.put(option[0], option[1]);
    }
    return options;
  }
}
