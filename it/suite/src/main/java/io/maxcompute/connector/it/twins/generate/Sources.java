package io.maxcompute.connector.it.twins.generate;

import io.maxcompute.connector.it.twins.generate.Type.Family;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The rows of a write: literals, or a query on another table or on the same one. */
final class Sources {
  /**
   * @param sql has the target's names for its columns, unless it is VALUES
   * @param readsTarget whether it reads the table that is written
   */
  record Source(String sql, boolean readsTarget) {}

  private final World world;
  private final Dice dice;
  private final Types types;
  private final Conditions conditions;
  private final Queries queries;

  Sources(World world) {
    this.world = world;
    dice = world.dice;
    types = world.types;
    conditions = new Conditions(world);
    queries = new Queries(world);
  }

  Source any(Draft draft, Table target, List<Column> columns) {
    return source(draft, target, columns, true);
  }

  /** For a writer that casts nothing, and so has no counterpart in an INSERT that rounds. */
  Source exact(Draft draft, Table target, List<Column> columns) {
    return source(draft, target, columns, false);
  }

  private Source source(Draft draft, Table target, List<Column> columns, boolean risky) {
    if (dice.percent(45)) {
      return query(draft, target, columns);
    }
    String values = values(draft, target, columns, risky);
    return new Source(
        world.spark
            ? "SELECT * FROM %s AS given(%s)".formatted(values, target.list(columns, Column::sql))
            : values,
        false);
  }

  /**
   * @param risky whether a value may be one that the table cannot hold
   */
  String values(Draft draft, Table target, List<Column> columns, boolean risky) {
    boolean repeatsKeys = dice.percent(15);
    Set<List<String>> keys = new HashSet<>();
    StringBuilder sql = new StringBuilder("VALUES ");
    for (int i = dice.between(2, world.spark ? 6 : 4); i > 0; i--) {
      Map<Column, String> row = new LinkedHashMap<>();
      Map<Column, String> partition = new HashMap<>();
      for (Column column : columns) {
        if (risky && dice.percent(1)) {
          row.put(column, awkward(draft, target, column));
        } else if (target.partitionKeys().contains(column)) {
          String literal = dice.pick(column.type().values());
          partition.put(column, literal);
          row.put(column, types.typed(literal, column.type()));
        } else {
          row.put(column, types.value(column.type(), column.nullable()));
        }
      }
      world.partitions.add(partition);
      boolean first = keys.isEmpty();
      List<String> key =
          target.fullKey().stream()
              .map(column -> row.getOrDefault(column, "").replace(" '", "'"))
              .toList();
      if (!keys.add(key) && target.kind() == Table.Kind.KEYED) {
        if (!repeatsKeys) {
          continue;
        }
        mayRepeatKeys(draft);
      }
      String text = "(" + target.list(columns, column -> row.getOrDefault(column, "")) + ")";
      sql.append(first ? text : dice.optional(", " + text));
    }
    return sql.toString();
  }

  private Source query(Draft draft, Table target, List<Column> columns) {
    Table source = dice.percent(35) ? target : world.readable();
    Map<Column, String> items = new HashMap<>();
    columns.forEach(column -> items.put(column, item(source, target, column)));
    String sql =
        "SELECT %s FROM %s%s"
            .formatted(
                target.list(columns, column -> items.get(column) + " AS " + column.sql()),
                queries.from(source),
                conditions.where(source, "", 70));
    if (target.kind() == Table.Kind.KEYED) {
      if (dice.percent(15)) {
        mayRepeatKeys(draft);
      } else {
        sql = oneRowForEachKey(sql, target, columns);
      }
    }
    return new Source(sql, source.base().equals(target.name()));
  }

  private String oneRowForEachKey(String query, Table target, List<Column> columns) {
    List<Column> key = columns.stream().filter(target.fullKey()::contains).toList();
    String items =
        target.list(
            columns,
            column -> {
              if (key.contains(column)) {
                return column.sql();
              }
              String value =
                  column.type().isExact()
                      ? "MAX(%s)".formatted(column.sql())
                      : types.value(column.type(), column.nullable());
              return value + " AS " + column.sql();
            });
    return "SELECT %s FROM (%s) q GROUP BY %s".formatted(items, query, Table.names(key));
  }

  private String item(Table source, Table target, Column column) {
    Type type = column.type();
    boolean nullable = column.nullable() && !isKey(target, column);
    List<Column> fitting =
        source.columns().stream().filter(each -> fits(each.type(), type)).toList();
    if (!fitting.isEmpty() && dice.percent(80)) {
      Column from = dice.pick(fitting);
      if (nullable || !from.nullable() || source.partitionKeys().contains(from)) {
        return from.sql();
      } else if (!type.isNested() && !type.sql().startsWith("CHAR")) {
        return "COALESCE(%s, %s)".formatted(from.sql(), types.value(type, false));
      }
    }
    if (type.isNested() || type.sql().startsWith("CHAR") || dice.percent(50)) {
      return types.value(type, nullable);
    }
    return "CASE WHEN %s THEN %s ELSE %s END"
        .formatted(
            conditions.on(source, ""), types.value(type, false), types.value(type, nullable));
  }

  private static boolean fits(Type from, Type to) {
    return from.equals(to)
        || (to.equals(Types.STRING) && from.isText())
        || (to.equals(Types.BIGINT) && from.family() == Family.INTEGER);
  }

  /** A value that the engine must cut, round or reject, or that MaxCompute cannot hold. */
  private String awkward(Draft draft, Table target, Column column) {
    Type type = column.type();
    if (target.partitionKeys().contains(column)) {
      draft.mayRefuse(Refusal.PARTITION_VALUE);
      return types.cast(type.isText() ? dice.pick("NULL", "''", "'/'") : "NULL", type);
    } else if (!column.nullable() && world.spark) {
      draft.mayRefuse(Refusal.NULL_IN_NOT_NULL);
      return types.cast("NULL", type);
    } else if (type.sql().equals("DECIMAL(5,2)") && !isKey(target, column)) {
      return "1.2399";
    } else if (type.sql().equals("VARCHAR(4)") && !isKey(target, column)) {
      return "'abcd  '";
    }
    return types.value(type, false);
  }

  private void mayRepeatKeys(Draft draft) {
    if (world.spark) {
      draft.mayRefuse(Refusal.DUPLICATE_KEY);
    }
  }

  private static boolean isKey(Table table, Column column) {
    return table.fullKey().contains(column);
  }
}
