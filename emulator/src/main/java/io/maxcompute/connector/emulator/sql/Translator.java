package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.sql.Token.Kind;
import io.maxcompute.connector.emulator.store.Table;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rewrites a query in DuckDB's dialect, and notes the tables that it reads. */
final class Translator {
  /** The service cuts a fraction off when it casts to an integer, where DuckDB rounds. */
  static final String MACROS =
      """
      CREATE MACRO whole_part(x) AS CASE
        WHEN typeof(x) IN ('DOUBLE', 'FLOAT', 'BOOLEAN') THEN trunc(x::DOUBLE)::HUGEINT::VARCHAR
        ELSE split_part(x::VARCHAR, '.', 1) END;
      CREATE MACRO as_text(x) AS CASE
        WHEN typeof(x) SIMILAR TO 'DATE|TIMESTAMP.*'
          THEN regexp_replace(x::VARCHAR, '^0001(.{6}) [(]BC[)]', '0000\\1')
        ELSE x::VARCHAR END;
      CREATE MACRO trunc_time(x, unit) AS CASE WHEN x IS NULL THEN '__NULL__'
        ELSE left(strftime(greatest(x::TIMESTAMP, TIMESTAMP '1959-12-31 23:00:00'),
            '%Y-%m-%d %H:00:00'),
          CASE lower(unit) WHEN 'year' THEN 4 WHEN 'month' THEN 7 WHEN 'day' THEN 10
            WHEN 'hour' THEN 19 ELSE error('invalid unit of trunc_time') END) END;
      CREATE MACRO nvl(x, y) AS coalesce(x, y);
      CREATE MACRO size(x) AS coalesce(len(x), -1)""";

  private static final Set<String> AFTER_FROM =
      Set.of(
          "where",
          "group",
          "having",
          "order",
          "limit",
          "union",
          "intersect",
          "except",
          "qualify",
          "window",
          "select");
  private static final Set<String> JOINING =
      Set.of("join", "inner", "left", "right", "full", "cross", "natural", "on", "using");
  private static final Map<String, String> TYPED_LITERALS =
      Map.of(
          "datetime",
          "TIMESTAMP_MS",
          "timestamp",
          "TIMESTAMP_NS",
          "timestamp_ntz",
          "TIMESTAMP_NS",
          "json",
          "VARCHAR");
  private static final Map<String, String> OPERATORS =
      Map.of("<=>", "IS NOT DISTINCT FROM", "div", "//");

  final Set<Table> tables = new LinkedHashSet<>();
  private final Session session;
  final Set<String> commonTables = new HashSet<>();

  Translator(Session session) {
    this.session = session;
  }

  /** Translates a query, or whatever stands within a pair of parentheses. */
  String translate(List<Token> tokens) {
    Tokens in = new Tokens(tokens);
    StringJoiner out = new StringJoiner(" ");
    boolean inWith = false;
    boolean inSelect = false;
    boolean inFrom = false;
    while (!in.atEnd()) {
      Token previous = in.peek(-1);
      inWith = (inWith || previous.is("with")) && !previous.is("select");
      inSelect |= previous.is("select");
      boolean from = inSelect && previous.is("from") && !in.peek(-2).is("distinct");
      inFrom = from || (inFrom && AFTER_FROM.stream().noneMatch(previous::is));
      if (inWith && (previous.is("with") || previous.is(","))) {
        commonTables.add(in.peek().lower());
      }
      boolean table = from || (inFrom && (previous.is("join") || previous.is(",")));
      out.add(table && in.peek().isName() ? table(in) : next(in));
    }
    return out.toString();
  }

  private String table(Tokens in) {
    if (in.accept("values")) {
      StringJoiner rows = new StringJoiner(", ", "(VALUES ", ")");
      do {
        rows.add(next(in));
      } while (in.peek(1).is("(") && in.accept(","));
      return rows.toString();
    }
    List<String> name = in.dottedName();
    if (name.size() == 1 && commonTables.contains(name.get(0))) {
      return DuckTypes.quote(name.get(0));
    }
    Table table = TimeTravel.apply(session, session.table(name), TimeTravel.clause(in));
    if (tables.stream().noneMatch(known -> known.name().equals(table.name()))) {
      tables.add(table);
    }
    Token next = in.peek();
    boolean aliased =
        next.isName() && Stream.concat(AFTER_FROM.stream(), JOINING.stream()).noneMatch(next::is);
    return DuckTypes.quote(table.name().toString())
        + (aliased ? "" : " " + DuckTypes.quote(name.get(name.size() - 1)));
  }

  private String next(Tokens in) {
    if (in.peek().is("(")) {
      return "(" + translate(in.parenthesised()) + ")";
    }
    Token token = in.next();
    if (token.is("r") && in.peek().kind() == Kind.STRING) {
      throw ServiceError.unsupported("raw string literals");
    } else if (token.is("limit") && in.peek(1).is(",")) {
      throw ServiceError.unsupported("LIMIT with two numbers");
    } else if (token.kind() == Kind.WORD && in.peek().is("(")) {
      return call(token, in);
    } else if (token.kind() == Kind.WORD && in.peek().kind() == Kind.STRING) {
      return typeForValue(in.peek(), TYPED_LITERALS.getOrDefault(token.lower(), token.text()));
    } else if (token.is("^")) {
      throw ServiceError.unsupported("the operator ^");
    } else if (token.is("[") && in.peek().kind() != Kind.STRING) {
      throw ServiceError.unsupported("subscripts other than a map's string key");
    }
    return switch (token.kind()) {
      case QUOTED_NAME -> DuckTypes.quote(token.text());
      case STRING -> string(token.text());
      case NUMBER -> number(token.lower());
      default -> OPERATORS.getOrDefault(token.lower(), token.text());
    };
  }

  private String call(Token function, Tokens in) {
    List<Token> inside = in.parenthesised();
    return switch (function.lower()) {
      case "cast" -> cast(inside);
      case "max_pt" -> string(maxPartition(new Tokens(inside).string()));
      case "get_latest_version" -> latestVersion(new Tokens(inside));
      case "array" -> "list_value(" + translate(inside) + ")";
      case "map" -> "MAP " + pairs(inside);
      case "named_struct" -> pairs(inside);
      // The service's concat is NULL if any part is.
      case "concat" ->
          arguments(inside).stream()
              .collect(Collectors.joining(")::VARCHAR || (", "((", ")::VARCHAR)"));
      default -> function.text() + "(" + translate(inside) + ")";
    };
  }

  private String cast(List<Token> inside) {
    DataType type = castType(session, inside);
    String value = translate(Tokens.split(inside, "as").get(0));
    if (type.isInteger()) {
      value = "whole_part(" + value + ")";
    } else if (type.isText()) {
      value = "as_text(" + value + ")";
    }
    return "CAST(%s AS %s)".formatted(value, typeForValue(inside.get(0), DuckTypes.name(type)));
  }

  /** DuckDB's nanoseconds span only 1677 to 2262, so a constant beyond gets microseconds. */
  private static String typeForValue(Token value, String type) {
    boolean far =
        value.kind() == Kind.STRING
            && (value.text().compareTo("1678") < 0 || value.text().compareTo("2262") > 0)
            && !value.text().matches(".*\\.\\d{6}0*[1-9]\\d*");
    return far && type.equals("TIMESTAMP_NS") ? "TIMESTAMP" : type;
  }

  /** The type within the parentheses of a CAST. */
  static DataType castType(Session session, List<Token> inside) {
    List<List<Token>> parts = Tokens.split(inside, "as");
    return new Types(session, new Tokens(parts.get(parts.size() - 1))).type();
  }

  private List<String> arguments(List<Token> inside) {
    return Tokens.split(inside, ",").stream().map(this::translate).toList();
  }

  private String pairs(List<Token> inside) {
    List<String> arguments = arguments(inside);
    StringJoiner pairs = new StringJoiner(", ", "{", "}");
    for (int i = 0; i + 1 < arguments.size(); i += 2) {
      pairs.add(arguments.get(i) + ": " + arguments.get(i + 1));
    }
    return pairs.toString();
  }

  /** The greatest leading value, as text, of a partition that has rows. */
  private String maxPartition(String tableName) {
    Table table = session.table(Tokens.of(tableName).dottedName());
    return table.partitions().stream()
        .filter(partition -> !partition.values.isEmpty() && partition.rows().count() > 0)
        .map(partition -> partition.values.get(0))
        .max(Comparator.naturalOrder())
        .orElseThrow(
            () -> SqlErrors.semantic("max_pt: " + table.name() + " has no partition with data"));
  }

  private String latestVersion(Tokens arguments) {
    Table table = session.table(Tokens.of(arguments.string()).dottedName());
    arguments.expectEnd();
    return TimeTravel.history(table).latest() + "::BIGINT";
  }

  private static String string(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static String number(String text) {
    String digits = text.replaceFirst("(bd|[yslfd])$", "");
    return switch (text.substring(digits.length())) {
      case "y" -> digits + "::TINYINT";
      case "s" -> digits + "::SMALLINT";
      case "l" -> digits + "::BIGINT";
      case "f" -> "'" + digits + "'::FLOAT";
      case "bd" -> {
        String plain = new BigDecimal(digits).toPlainString();
        yield plain.contains(".") ? plain : plain + "::DECIMAL(" + plain.length() + ",0)";
      }
      default -> text.matches("\\d+") ? text : "'" + digits + "'::DOUBLE";
    };
  }
}
