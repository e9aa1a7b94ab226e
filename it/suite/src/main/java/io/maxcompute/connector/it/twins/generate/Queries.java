package io.maxcompute.connector.it.twins.generate;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.it.twins.generate.Options.Selection;
import io.maxcompute.connector.it.twins.generate.Statement.Fact;
import io.maxcompute.connector.it.twins.generate.Type.Family;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Statements that only read. */
final class Queries {
  private record Match(Column left, Column right) {}

  private final World world;
  private final Dice dice;
  private final Conditions conditions;
  private final Options options;

  Queries(World world) {
    this.world = world;
    dice = world.dice;
    conditions = new Conditions(world);
    options = new Options(world);
  }

  /** A table as a FROM clause names it, at times with options. */
  String from(Table table) {
    if (!table.isStored() || !options.hasHints()) {
      return table.name();
    }
    Map<String, String> given = options.forRead();
    if (!options.mayNamePartition(table) || !dice.percent(15)) {
      return table.name() + dice.optional(options.hint(given));
    }
    Selection selection = options.select(dice.some(table.partitionKeys(), 2));
    given.put("partition", options.partition(selection));
    return Markup.either(
        table.name() + options.hint(given),
        "(SELECT * FROM %s WHERE %s)".formatted(table.name(), options.condition(selection)));
  }

  void filter(Draft draft) {
    Table table = world.readable();
    draft.both("SELECT * FROM " + from(table) + conditions.where(table, "", 90));
  }

  void projection(Draft draft) {
    Table table = world.readable();
    List<String> items = new ArrayList<>();
    for (int i = dice.between(1, 4); i > 0; i--) {
      Column column = dice.pick(table.columns());
      String item =
          switch (dice.between(0, 5)) {
            case 0 -> conditions.on(table, "");
            case 1, 2 -> conditions.scalar(column.sql(), column.type()).sql();
            default -> column.sql();
          };
      items.add(item + " AS c" + i);
    }
    draft.both(
        "SELECT %s FROM %s%s".formatted(list(items), from(table), conditions.where(table, "", 60)));
  }

  void aggregate(Draft draft) {
    Table table = world.readable();
    // Aggregates of partition keys alone are answered from record counts.
    List<Column> columns =
        exact(table.isPartitioned() && dice.percent(55) ? table.partitionKeys() : table.columns());
    List<Column> groups = dice.percent(50) ? dice.some(columns, 2) : List.of();
    List<String> items = new ArrayList<>();
    for (int i = dice.between(1, 3); i > 0; i--) {
      boolean counts = columns.isEmpty() || dice.percent(35);
      items.add((counts ? "COUNT(*)" : aggregateOf(dice.pick(columns))) + " AS c" + i);
    }
    groups.forEach(column -> items.add(column.sql()));
    draft.both(
        "SELECT %s FROM %s%s%s"
            .formatted(
                list(items),
                from(table),
                conditions.where(table, "", 50),
                groups.isEmpty() ? withoutEmptyTotal() : " GROUP BY " + Table.names(groups)));
  }

  /** A Flink stream gives no total of no rows, and the own twin is a batch. */
  private String withoutEmptyTotal() {
    return world.streaming ? " HAVING COUNT(*) > 0" : "";
  }

  void limit(Draft draft) {
    Table table = world.readable();
    String rest = " FROM " + from(table) + conditions.where(table, "", 60);
    int limit = dice.between(0, 4);
    List<Column> sorted = dice.some(exact(table.columns()), 2);
    if (!sorted.isEmpty() && dice.percent(30)) {
      draft.both(
          "SELECT %1$s%2$s ORDER BY %1$s%3$s LIMIT %4$d"
              .formatted(Table.names(sorted), rest, dice.pick("", " DESC"), limit + 1));
    } else {
      draft
          .fact(Fact.LIMIT, Integer.toString(limit))
          .both("SELECT *" + rest + Markup.either(" LIMIT " + limit, ""));
    }
  }

  void join(Draft draft) {
    join(draft, world.readable(), world.readable());
  }

  void selfJoin(Draft draft) {
    Table table = world.readable();
    join(draft, table, table);
  }

  void union(Draft draft) {
    Table left = world.readable();
    Table right = dice.percent(60) ? left : world.readable();
    List<Match> matches = dice.some(matches(left, right), 2);
    String first = Table.names(matches.stream().map(Match::left).toList());
    String second = Table.names(matches.stream().map(Match::right).toList());
    draft.both(
        "SELECT %s FROM %s%s %s SELECT %s FROM %s%s"
            .formatted(
                matches.isEmpty() ? "1 AS c" : first,
                from(left),
                conditions.where(left, "", 70),
                dice.pick("UNION ALL", "UNION ALL", "UNION ALL", "UNION", "EXCEPT", "INTERSECT"),
                matches.isEmpty() ? "2 AS c" : second,
                from(right),
                conditions.where(right, "", 70)));
  }

  /** Flink's lookup join, for which the own twin runs a plain join. */
  void lookup(Draft draft) {
    Table right = world.pick(Table::isStored);
    Table other = world.readable();
    Table left = matches(other, right).isEmpty() ? right : other;
    List<Match> same =
        matches(left, right).stream()
            .filter(match -> match.left.type().sql().equals(match.right.type().sql()))
            .toList();
    if (same.isEmpty()) {
      join(draft, left, right);
      return;
    }
    Match match = dice.pick(same);
    // Flink refuses a lookup whose key a condition makes a constant, and cannot compile some
    // conditions on a CHAR there.
    List<Column> others =
        right.columnsExcept(List.of(match.right)).stream()
            .filter(column -> !column.type().sql().startsWith("CHAR"))
            .toList();
    draft.both(
        "SELECT x.k, %s FROM (SELECT %s AS k%s FROM %s) x %s %s%s y ON x.k = y.%s%s"
            .formatted(
                items(right, "y"),
                match.left.sql(),
                Markup.either(", PROCTIME() AS seen", ""),
                left.name(),
                dice.pick("JOIN", "LEFT JOIN"),
                right.name(),
                Markup.either(" FOR SYSTEM_TIME AS OF x.seen", ""),
                match.right.sql(),
                !others.isEmpty() && dice.percent(40)
                    ? dice.optional(
                        " AND "
                            + conditions.on(
                                right.view(right.name(), Table.Kind.VIEW, others), "y."))
                    : ""));
  }

  static boolean hasLatestPartition(Table table) {
    return table.isStored()
        && table.isPartitioned()
        && table.partitionKeys().get(0).type().sql().equals("STRING");
  }

  void latestPartition(Draft draft) {
    Table table = world.pick(Queries::hasLatestPartition);
    String key = table.partitionKeys().get(0).sql();
    String latest =
        Markup.either(
            "max_pt('%s')".formatted(table.name()),
            "(SELECT MAX(%s) FROM %s)".formatted(key, table.name()));
    draft.both("SELECT * FROM %s WHERE %s = %s".formatted(table.name(), key, latest));
  }

  private void join(Draft draft, Table left, Table right) {
    List<Match> matches = matches(left, right);
    List<Match> onKeys =
        matches.stream().filter(match -> left.partitionKeys().contains(match.left)).toList();
    String on = "TRUE";
    if (!matches.isEmpty()) {
      Match match = dice.pick(onKeys.isEmpty() || dice.percent(40) ? matches : onKeys);
      on = "x.%s = y.%s".formatted(match.left.sql(), match.right.sql());
    }
    if (!matches.isEmpty() && dice.percent(20)) {
      draft.both(
          "SELECT %s FROM %s x WHERE %sEXISTS (SELECT 1 FROM %s y WHERE %s)"
              .formatted(items(left, "x"), from(left), dice.pick("", "NOT "), from(right), on));
      return;
    }
    draft.both(
        "SELECT %s, %s FROM %s x %s %s y ON %s%s"
            .formatted(
                items(left, "x"),
                items(right, "y"),
                from(left),
                matches.isEmpty() ? "JOIN" : dice.pick("JOIN", "JOIN", "LEFT JOIN", "FULL JOIN"),
                from(right),
                on,
                dice.percent(70)
                    ? conditions.where(right, "y.", 70)
                    : conditions.where(left, "x.", 70)));
  }

  private String items(Table table, String alias) {
    // Flink keeps a streaming join's rows in state, where it cannot find a map or a NaN again.
    List<Column> columns = world.streaming ? exact(table.columns()) : table.columns();
    List<String> items =
        dice.some(columns, 2).stream()
            .map(column -> "%s.%s AS %s".formatted(alias, column.sql(), dice.name(alias)))
            .toList();
    return items.isEmpty() ? "1 AS " + dice.name(alias) : list(items);
  }

  private static List<Match> matches(Table left, Table right) {
    List<Match> matches = new ArrayList<>();
    for (Column one : exact(left.columns())) {
      for (Column other : exact(right.columns())) {
        Type a = one.type();
        Type b = other.type();
        boolean integers = a.family() == Family.INTEGER && b.family() == Family.INTEGER;
        if (a.equals(b) || integers || (a.isText() && b.isText())) {
          matches.add(new Match(one, other));
        }
      }
    }
    return matches;
  }

  private String aggregateOf(Column column) {
    String sum = column.type().family() == Family.INTEGER ? "SUM(MOD(%s, 10))" : "COUNT(%s)";
    return dice.pick("MIN(%s)", "MAX(%s)", "COUNT(DISTINCT %s)", sum).formatted(column.sql());
  }

  private String list(List<String> items) {
    return items.get(0)
        + items.stream().skip(1).map(item -> dice.optional(", " + item)).collect(joining());
  }

  private static List<Column> exact(List<Column> columns) {
    return columns.stream().filter(column -> column.type().isExact()).toList();
  }
}
