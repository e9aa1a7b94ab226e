package io.maxcompute.connector.it.twins.generate;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.it.twins.generate.Type.Family;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Every type of MaxCompute as one engine spells it, and random values of each. */
final class Types {
  static final Type STRING =
      text(
          Family.TEXT,
          "STRING",
          "a",
          "b",
          "",
          "a ",
          " a",
          "A",
          "01",
          "1",
          "東京 😀",
          "maybe",
          "NULL");
  static final Type BIGINT =
      number(Family.INTEGER, "BIGINT", "0 1 2 7 -1 9223372036854775807 -9223372036854775807");
  private static final Type INT = number(Family.INTEGER, "INT", "0 1 2 7 2147483647 -2147483648");

  private static final List<Type> PARTITION_KEYS =
      List.of(
          text(Family.TEXT, "STRING", "a", "b", "A", "a b", "x:1", "null", "2026-01-01"),
          text(Family.DIGITS, "STRING", "1", "01", "10", "9", "20260101"),
          text(Family.DIGITS, "VARCHAR(3)", "1", "01", "007", "7"),
          text(Family.TEXT, "CHAR(2)", "a", "ab", "01", "1"),
          number(Family.INTEGER, "TINYINT", "1 2 -1 127"),
          number(Family.INTEGER, "SMALLINT", "0 1 7 10"),
          number(Family.INTEGER, "INT", "1 2 7 10"),
          number(Family.INTEGER, "BIGINT", "1 9 -1 20260101 9223372036854775807"));

  private final Dice dice;
  private final boolean spark;
  private final List<Type> declarable = new ArrayList<>();
  private final List<Type> all = new ArrayList<>();

  Types(Dice dice, boolean spark) {
    this.dice = dice;
    this.spark = spark;
    String wide = "0 1 1.5 0.000000000000000001 '-99999999999999999999.999999999999999999'";
    declarable.addAll(
        List.of(
            STRING,
            STRING,
            BIGINT,
            INT,
            text(Family.TEXT, "CHAR(3)", "a", "a ", "ab", "abc", "", "東京"),
            text(Family.TEXT, "CHAR(5)", "a", "ab", "maybe", " a"),
            text(Family.TEXT, "VARCHAR(4)", "a", "a ", "abcd", "", "東京都"),
            number(Family.BOOLEAN, "BOOLEAN", "TRUE FALSE"),
            number(Family.INTEGER, "TINYINT", "0 1 2 127 -128"),
            number(Family.INTEGER, "SMALLINT", "0 1 7 32767 -32768"),
            // Flink's planner fails on a FLOAT constant that is not finite.
            number(
                Family.FLOAT,
                "FLOAT",
                "0 1 1.5 0.1 '-0.0' '3.4028235E38'" + (spark ? " 'NaN' 'Infinity'" : "")),
            number(Family.FLOAT, "DOUBLE", "0 1 1.5 0.1 '-0.0' 'NaN' '-Infinity' '4.9E-324'"),
            number(Family.DECIMAL, "DECIMAL(5,2)", "0 1 1.5 0.10 999.99 -999.99"),
            number(Family.DECIMAL, "DECIMAL(18,0)", "0 1 7 -999999999999999999"),
            number(Family.DECIMAL, "DECIMAL(38,18)", wide),
            new Type(
                Family.BINARY,
                spark ? "BINARY" : "BYTES",
                "BINARY",
                List.of("X'61'", "X'00FF80'", "X'6120'", "X''"),
                List.of()),
            new Type(
                Family.DATE,
                "DATE",
                "DATE",
                Stream.of("2026-01-01", "1969-12-31", "0001-01-01", "1582-10-04", "9999-12-31")
                    .map(day -> "DATE '" + day + "'")
                    .toList(),
                List.of()),
            time(spark ? "TIMESTAMP" : "TIMESTAMP_LTZ(9)", "TIMESTAMP", spark ? 6 : 9),
            time(spark ? "TIMESTAMP_NTZ" : "TIMESTAMP(9)", "TIMESTAMP_NTZ", spark ? 6 : 9)));
    Type datetime = time(spark ? "TIMESTAMP" : "TIMESTAMP_LTZ(3)", "DATETIME", 3);
    (spark ? all : declarable).add(datetime);
    all.addAll(declarable);
    all.add(new Type(Family.DECIMAL, "DECIMAL(38,18)", "DECIMAL", words(wide), List.of()));
    all.add(
        new Type(
            Family.TEXT, "STRING", "JSON", words("'{\"a\":1}' '[1,null]' '\"a\"' '1'"), List.of()));
  }

  Type partitionKey() {
    return dice.pick(PARTITION_KEYS);
  }

  Type primaryKey() {
    return dice.percent(50)
        ? dice.pick(List.of(BIGINT, INT, STRING))
        : dice.pick(declarable.stream().filter(Type::isExact).toList());
  }

  /**
   * @param inService whether MaxCompute's own SQL declares it, which has more types than an engine
   */
  Type any(boolean inService) {
    return dice.percent(20) ? nested(2) : dice.pick(inService ? all : declarable);
  }

  /** An expression of exactly this type. */
  String value(Type type, boolean nullable) {
    if (nullable && dice.percent(15)) {
      return cast("NULL", type);
    }
    List<Column> parts = type.parts();
    return switch (type.family()) {
      case ARRAY -> array(parts.get(0).type());
      case MAP -> map(parts.get(0).type(), parts.get(1).type());
      case STRUCT ->
          cast(
              parts.stream()
                  .map(field -> value(field.type(), true))
                  .collect(joining(", ", spark ? "struct(" : "ROW(", ")")),
              type);
      default -> typed(dice.pick(type.values()), type);
    };
  }

  /** A literal as a user would write it in a condition. */
  String literal(Type type) {
    String value = dice.pick(type.values());
    boolean isNumberAsText = !type.isText() && value.startsWith("'");
    return type.family() == Family.TIME || isNumberAsText ? cast(value, type) : value;
  }

  String typed(String literal, Type type) {
    return switch (type.family()) {
      case BOOLEAN, DATE -> literal;
      case TEXT, DIGITS -> spark ? literal : cast(literal, type);
      default -> cast(literal, type);
    };
  }

  String cast(String value, Type type) {
    // Spark has CHAR and VARCHAR only in tables.
    String name = spark ? type.sql().replaceAll("(VAR)?CHAR\\(\\d+\\)", "STRING") : type.sql();
    return "CAST(%s AS %s)".formatted(value, name);
  }

  private String array(Type element) {
    // In nested arrays Flink can turn a NULL into empty text, which is no valid CHAR.
    boolean nullable = spark || !element.sql().startsWith("CHAR");
    String items =
        Stream.generate(() -> value(element, nullable))
            .limit(dice.between(1, 2))
            .collect(joining(", "));
    String array = (spark ? "array(%s)" : "ARRAY[%s]").formatted(items);
    return dice.percent(15)
        ? (spark ? "slice(%s, 1, 0)" : "ARRAY_SLICE(%s, 2, 1)").formatted(array)
        : array;
  }

  private String map(Type key, Type value) {
    // Keys that differ only in their padding would be one key in a CHAR.
    List<String> keys = key.values().stream().filter(text -> !text.endsWith(" '")).toList();
    String entries =
        dice.some(keys, 2).stream()
            .map(each -> typed(each, key) + ", " + value(value, true))
            .collect(joining(", "));
    String map = (spark ? "map(%s)" : "MAP[%s]").formatted(entries);
    String none = "map_from_arrays(slice(map_keys(%1$s), 1, 0), slice(map_values(%1$s), 1, 0))";
    return spark && dice.percent(10) ? none.formatted(map) : map;
  }

  private Type nested(int depth) {
    // MaxCompute shows every name in lower case, and Flink tells the cases apart.
    Column first = part(dice.pick("a", spark ? "Inner" : "inner", "end"), depth);
    Type one = first.type();
    if (dice.percent(33)) {
      return new Type(
          Family.ARRAY,
          "ARRAY<%s>".formatted(one.sql()),
          "ARRAY<%s>".formatted(one.stored()),
          List.of(),
          List.of(first));
    } else if (dice.percent(50)) {
      Type key = primaryKey();
      return new Type(
          Family.MAP,
          "MAP<%s, %s>".formatted(key.sql(), one.sql()),
          "MAP<%s, %s>".formatted(key.stored(), one.stored()),
          List.of(),
          List.of(new Column("key", key, false), first));
    }
    Column second = part("b", depth);
    return new Type(
        Family.STRUCT,
        (spark ? "STRUCT<%s: %s, b: %s>" : "ROW<%s %s, b %s>")
            .formatted(first.sql(), one.sql(), second.type().sql()),
        "STRUCT<%s: %s, b: %s>".formatted(first.sql(), one.stored(), second.type().stored()),
        List.of(),
        List.of(first, second));
  }

  private Column part(String name, int depth) {
    return new Column(
        name, depth > 1 && dice.percent(25) ? nested(depth - 1) : dice.pick(declarable), true);
  }

  private static Type time(String sql, String stored, int digits) {
    List<String> values =
        List.of(
            "'2026-01-01 00:00:00'",
            "'2026-03-08 02:30:00.5'",
            "'1969-12-31 23:59:59." + "9".repeat(digits) + "'",
            "'1500-06-01 12:00:00." + "123456789".substring(0, digits) + "'",
            "'9999-12-30 23:59:59'");
    return new Type(Family.TIME, sql, stored, values, List.of());
  }

  private static Type number(Family family, String name, String values) {
    return new Type(family, name, name, words(values), List.of());
  }

  private static Type text(Family family, String name, String... values) {
    List<String> quoted = Arrays.stream(values).map(value -> "'" + value + "'").toList();
    return new Type(family, name, name, quoted, List.of());
  }

  private static List<String> words(String text) {
    return List.of(text.split(" "));
  }
}
