package io.maxcompute.connector.it.twins.generate;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.it.twins.generate.Type.Family;
import java.util.stream.Stream;

/** Conditions on a table's rows. None can fail, since each twin may try them in another order. */
final class Conditions {
  /** An expression that is not nested. */
  record Scalar(String sql, Type type) {}

  private final World world;
  private final Dice dice;
  private final Types types;

  Conditions(World world) {
    this.world = world;
    dice = world.dice;
    types = world.types;
  }

  /**
   * A WHERE clause, or nothing.
   *
   * @param alias empty, or ends in a dot
   */
  String where(Table table, String alias, int chance) {
    return dice.percent(chance) ? dice.optional(" WHERE " + on(table, alias)) : "";
  }

  String on(Table table, String alias) {
    return condition(table, alias, 2);
  }

  /** The column, or a value from inside it. */
  Scalar scalar(String sql, Type type) {
    return switch (type.family()) {
      case STRUCT -> {
        Column field = dice.pick(type.parts());
        yield scalar(sql + "." + field.sql(), field.type());
      }
      case ARRAY -> element(sql, "1", type.parts().get(0).type());
      case MAP ->
          element(sql, types.value(type.parts().get(0).type(), false), type.parts().get(1).type());
      default -> new Scalar(sql, type);
    };
  }

  private Scalar element(String sql, String index, Type type) {
    if (dice.percent(30)) {
      return new Scalar("CARDINALITY(%s)".formatted(sql), Types.BIGINT);
    }
    return scalar((world.spark ? "try_element_at(%s, %s)" : "%s[%s]").formatted(sql, index), type);
  }

  private String condition(Table table, String alias, int depth) {
    if (depth > 0 && dice.percent(35)) {
      String left = condition(table, alias, depth - 1);
      String right = dice.pick(" AND ", " OR ") + condition(table, alias, depth - 1);
      return "(" + left + dice.optional(right) + ")";
    } else if (depth > 0 && dice.percent(20)) {
      return dice.pick("(NOT (%s))", "(NOT (%s))", "((%s) IS NOT TRUE)")
          .formatted(condition(table, alias, depth - 1));
    }
    Column column =
        dice.pick(
            table.isPartitioned() && dice.percent(55) ? table.partitionKeys() : table.columns());
    Scalar value = scalar(alias + column.sql(), column.type());
    return dice.percent(35) ? function(value) : comparison(value);
  }

  private String comparison(Scalar value) {
    String sql = value.sql();
    Type type = value.type();
    String not = dice.percent(30) ? "NOT " : "";
    return switch (dice.between(0, 9)) {
      case 0 -> "%s IS %sNULL".formatted(sql, dice.pick("", "NOT "));
      case 1 -> "%s %sBETWEEN %s AND %s".formatted(sql, not, bound(type), bound(type));
      case 2, 3 ->
          Stream.generate(() -> dice.percent(8) ? types.cast("NULL", type) : types.literal(type))
              .limit(dice.between(1, 3))
              .collect(joining(", ", sql + " " + not + "IN (", ")"));
      case 4 -> "(%s IS %sDISTINCT FROM %s)".formatted(sql, not, comparand(type));
      case 5, 6, 7 -> sql + " = " + types.literal(type);
      default -> "%s %s %s".formatted(sql, operator(), types.literal(type));
    };
  }

  /**
   * Flink's planner merges ranges as if trailing spaces did not count, and its runtime counts them.
   */
  private String bound(Type type) {
    String literal = types.literal(type);
    return world.spark ? literal : literal.replaceFirst(" +'$", "'");
  }

  /** On Flink 2, the file system connector finds no partition for a CHAR that is padded. */
  private String comparand(Type type) {
    return !world.spark && type.sql().startsWith("CHAR")
        ? types.literal(type)
        : types.value(type, true);
  }

  private String function(Scalar value) {
    Type type = value.type();
    String form =
        switch (type.family()) {
          case INTEGER, DECIMAL ->
              dice.pick(
                  "MOD($, 2) # 1",
                  "$ # 1.5",
                  "$ # 3000000000",
                  "CAST($ AS STRING) # '1'",
                  "CAST($ AS STRING) # '01'",
                  "CAST($ AS DOUBLE) + 1 # 2",
                  "COALESCE($, 1) # 1",
                  world.spark && type.family() == Family.INTEGER ? "$ # '01'" : "1 # $");
          case TEXT, DIGITS ->
              type.family() == Family.DIGITS && dice.percent(50)
                  ? dice.pick("CAST($ AS INT) # 1", "CAST($ AS BIGINT) # 7")
                  : dice.pick(
                      "$ LIKE 'a%'",
                      "$ NOT LIKE '_1'",
                      "$ LIKE '% '",
                      "$ # 'a     '",
                      "UPPER($) # 'A'",
                      "TRIM($) # 'a'",
                      "CHAR_LENGTH($) # 2",
                      "SUBSTRING($, 1, 1) # '0'",
                      "$ || 'x' # 'ax'",
                      "TRY_CAST($ AS INT) # 1",
                      "COALESCE($, 'a') # 'a'");
          case DATE, TIME ->
              dice.pick(
                  "EXTRACT(YEAR FROM $) # 2026",
                  "CAST($ AS DATE) # DATE '1969-12-31'",
                  "CAST($ AS STRING) # '2026-01-01'");
          case FLOAT -> dice.pick("ABS($) # 1", "CAST($ AS STRING) # '-0.0'");
          case BOOLEAN -> dice.pick("$", "$ IS NOT FALSE", "CAST($ AS INT) # 1");
          default -> "$ IS NOT NULL";
        };
    return "(" + form.replace("#", operator()).replace("$", value.sql()) + ")";
  }

  private String operator() {
    return dice.pick("=", "=", "<>", "<", "<=", ">", ">=");
  }
}
