package io.maxcompute.connector.it.twins.generate;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.it.twins.generate.Statement.Fact;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * UPDATE, DELETE and MERGE, which the engines' own tables lack. The own twin appends the rows that
 * the table should end with, and a model in memory then checks their keys and drops the old rows.
 */
final class Changes {
  private final World world;
  private final Dice dice;
  private final Types types;
  private final Conditions conditions;

  Changes(World world) {
    this.world = world;
    dice = world.dice;
    types = world.types;
    conditions = new Conditions(world);
  }

  /** The emulator joins in DuckDB, which cannot hold every time. */
  static boolean isKeyed(Table table) {
    return table.kind() == Table.Kind.KEYED
        && table.key().stream().noneMatch(key -> key.type().stored().startsWith("TIMESTAMP"));
  }

  static boolean isKeyless(Table table) {
    return table.kind() == Table.Kind.TRANSACTIONAL && !comparable(table).isEmpty();
  }

  static boolean hasPartitionsToDelete(Table table) {
    return table.isStored()
        && table.isPartitioned()
        && (table.kind() != Table.Kind.KEYED || isKeyed(table));
  }

  void deleteByKey(Draft draft) {
    Table table = world.pick(Changes::isKeyed);
    delete(draft, table, conditions.on(table, ""));
  }

  void deletePartitions(Draft draft) {
    Table table = world.pick(Changes::hasPartitionsToDelete);
    if (!world.spark) {
      draft.mayRefuse(Refusal.NEEDS_A_KEY);
    }
    delete(
        draft,
        table,
        world.spark
            ? conditions.on(table.with(table.partitionKeys()), "")
            : plain(table.partitionKeys()));
  }

  void updateByKey(Draft draft) {
    Table table = world.pick(Changes::isKeyed);
    // Flink's validator cannot assign some nested values to their own type.
    List<Column> settable =
        table.columns().stream()
            .filter(column -> world.spark || !column.type().isNested())
            .toList();
    update(draft, table, assignments(table, settable, ""), conditions.on(table, ""));
  }

  void changeWithoutKey(Draft draft) {
    Table table = world.pick(Changes::isKeyless);
    draft.mayRefuse(Refusal.NEEDS_A_KEY);
    String condition = plain(comparable(table));
    if (dice.percent(40)) {
      condition =
          "%s %s NOT (%s)".formatted(condition, dice.pick("AND", "OR"), plain(comparable(table)));
    }
    List<Column> settable = comparable(table).stream().filter(table.data()::contains).toList();
    if (world.spark && !settable.isEmpty() && dice.percent(50)) {
      update(draft, table, assignments(table, settable, ""), condition);
    } else {
      delete(draft, table, condition);
    }
  }

  void merge(Draft draft) {
    Table table = world.pick(Changes::isKeyed);
    String source =
        "(SELECT * FROM %s AS given(%s)) s"
            .formatted(
                new Sources(world).values(draft, table, table.columns(), false),
                table.list(table.columns(), Column::sql));
    if (draft.statement().list(Fact.REFUSALS).contains(Refusal.DUPLICATE_KEY.name())) {
      draft.mayRefuse(Refusal.TWO_MATCHES);
    }
    String target = table.name() + " t";
    String on =
        table.fullKey().stream()
            .map(key -> "t.%s = s.%1$s".formatted(key.sql()))
            .collect(joining(" AND "));
    StringBuilder sql =
        new StringBuilder("MERGE INTO %s USING %s ON %s".formatted(target, source, on));
    List<String> after = new ArrayList<>();
    boolean onlyInserts = dice.percent(15);
    if (onlyInserts) {
      after.add(select(table, "t.", Map.of(), target, "TRUE"));
    } else {
      String gone = dice.percent(50) ? conditions.on(table, "t.") : "FALSE";
      String changes = dice.percent(40) ? conditions.on(table, "t.") : "TRUE";
      boolean all = dice.percent(30);
      Map<Column, String> set =
          all ? new LinkedHashMap<>() : assignments(table, table.columns(), "t.");
      for (Column column : all ? table.columns() : dice.some(table.data(), 1)) {
        set.put(column, "s." + column.sql());
      }
      sql.append(" WHEN MATCHED AND %s THEN DELETE".formatted(gone))
          .append(
              " WHEN MATCHED AND %s THEN UPDATE SET %s"
                  .formatted(changes, all ? "*" : clause(set)));
      String pairs = "%s JOIN %s ON %s".formatted(target, source, on);
      after.add(select(table, "t.", set, pairs, unmet(gone) + " AND " + changes));
      after.add(select(table, "t.", Map.of(), pairs, unmet(gone) + " AND " + unmet(changes)));
    }
    if (onlyInserts || dice.percent(70)) {
      sql.append(" WHEN NOT MATCHED THEN INSERT *");
      after.add(
          select(
              table,
              "s.",
              Map.of(),
              "%s ANTI JOIN %s ON %s".formatted(source, target, on),
              "TRUE"));
    }
    if (!onlyInserts) {
      String gone = dice.percent(35) ? conditions.on(table, "t.") : null;
      sql.append(
          gone == null ? "" : " WHEN NOT MATCHED BY SOURCE AND %s THEN DELETE".formatted(gone));
      String alone = "%s ANTI JOIN %s ON %s".formatted(target, source, on);
      after.add(select(table, "t.", Map.of(), alone, gone == null ? "TRUE" : unmet(gone)));
    }
    replace(draft, table, sql.toString(), after);
  }

  private void delete(Draft draft, Table table, String condition) {
    replace(
        draft,
        table,
        "DELETE FROM %s WHERE %s".formatted(table.name(), condition),
        List.of(select(table, "", Map.of(), table.name(), unmet(condition))));
  }

  private void update(Draft draft, Table table, Map<Column, String> set, String condition) {
    replace(
        draft,
        table,
        "UPDATE %s SET %s WHERE %s".formatted(table.name(), clause(set), condition),
        List.of(
            select(table, "", Map.of(), table.name(), unmet(condition)),
            select(table, "", set, table.name(), condition)));
  }

  private static void replace(Draft draft, Table table, String statement, List<String> after) {

    if (table.kind() == Table.Kind.KEYED) {
      draft.mayRefuse(Refusal.SHARED_KEY).mayRefuse(Refusal.SPLIT_PARTITION);
    }
    draft
        .writes(table)
        .fact(Fact.REPLACES, "true")
        .maxCompute(statement)
        .own("INSERT INTO %s %s".formatted(table.name(), String.join(" UNION ALL ", after)));
  }

  private Map<Column, String> assignments(Table table, List<Column> among, String alias) {
    Map<Column, String> set = new LinkedHashMap<>();
    for (Column column : dice.some(among, 2)) {
      Type type = column.type();
      boolean isKey = table.fullKey().contains(column);
      List<Column> alike =
          table.columns().stream()
              .filter(
                  other ->
                      other.type().equals(type)
                          && (!other.nullable() || (column.nullable() && !isKey)))
              .toList();
      String value;
      if (type.family() == Type.Family.INTEGER && dice.percent(50)) {
        value = types.cast("MOD(%s%s, 5) + 1".formatted(alias, column.sql()), type);
      } else if (!alike.isEmpty() && dice.percent(20)) {
        value = alias + dice.pick(alike).sql();
      } else {
        value = types.value(type, column.nullable() && !isKey);
      }
      set.put(column, value);
    }
    return set;
  }

  /** A comparison that MaxCompute can often take over. */
  private String plain(List<Column> among) {
    Column column = dice.pick(among);
    return "%s %s %s"
        .formatted(
            column.sql(), dice.pick("=", "=", "<>", "<", ">="), types.literal(column.type()));
  }

  private static List<Column> comparable(Table table) {
    return table.columns().stream()
        .filter(
            column -> column.type().stored().matches("STRING|VARCHAR.*|\\w*INT|DECIMAL\\(.*|DATE"))
        .toList();
  }

  private static String select(
      Table table, String alias, Map<Column, String> set, String from, String where) {
    return "SELECT %s FROM %s WHERE %s"
        .formatted(
            table.list(table.columns(), column -> set.getOrDefault(column, alias + column.sql())),
            from,
            where);
  }

  private static String clause(Map<Column, String> set) {
    return set.entrySet().stream()
        .map(each -> each.getKey().sql() + " = " + each.getValue())
        .collect(joining(", "));
  }

  private static String unmet(String condition) {
    return "((" + condition + ") IS NOT TRUE)";
  }
}
