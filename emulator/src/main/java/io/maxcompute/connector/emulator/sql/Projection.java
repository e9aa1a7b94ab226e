package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A query that only picks columns of one table. Its values are copied from storage, so they stay
 * exact where another engine's types would change them.
 *
 * @param version the clause of time travel, if any
 * @param tail what follows the table and its alias, up to any LIMIT
 */
record Projection(
    List<Item> items,
    List<String> table,
    List<Token> version,
    String alias,
    List<Token> tail,
    long limit) {
  private static final Set<String> CLAUSES = Set.of("where", "order", "limit", "from");
  private static final Set<String> NOT_COLUMNS =
      Set.of(
          "null",
          "true",
          "false",
          "distinct",
          "all",
          "not",
          "case",
          "current_date",
          "current_timestamp");
  private static final Set<String> NOT_PLAIN =
      Set.of(
          "group", "having", "union", "intersect", "except", "minus", "qualify", "offset", "limit");

  /** A column, {@code *}, or a string constant; with the type that it is cast to, if any. */
  record Item(String text, boolean isConstant, String alias, @Nullable DataType cast) {}

  /** Returns null for any other query. */
  static @Nullable Projection parse(Session session, List<Token> query) {
    Tokens in = new Tokens(query);
    List<Item> items = new ArrayList<>();
    if (!in.accept("select")) {
      return null;
    }
    do {
      Item item = item(session, in, items.size());
      if (item == null) {
        return null;
      }
      items.add(item);
    } while (in.accept(","));
    if (!in.accept("from") || !in.peek().isName() || in.peek().is("values")) {
      return null;
    }
    List<String> table = in.dottedName();
    List<Token> version = TimeTravel.clause(in);
    String alias = alias(in, table.get(table.size() - 1));
    List<Token> tail = in.rest();
    long limit = Long.MAX_VALUE;
    int last = tail.size() - 1;
    if (last > 0 && tail.get(last - 1).is("limit") && tail.get(last).text().matches("\\d{1,18}")) {
      limit = Long.parseLong(tail.get(last).text());
      tail = tail.subList(0, last - 1);
    }
    return isPlain(tail, items) ? new Projection(items, table, version, alias, tail, limit) : null;
  }

  /** Picks the columns, or returns null if that takes more than copying and casting text. */
  @Nullable Relation apply(Relation source) {
    Relation widened = new Relation(source.fields(), source.rows().limit(limit));
    List<Integer> positions = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    for (Item item : items) {
      int position = widened.fields().size();
      if (item.isConstant) {
        widened = widened.withConstant(new Field("", DataType.of(DataType.Kind.STRING)), item.text);
      } else if (item.text.equals("*")) {
        IntStream.range(0, source.fields().size()).forEach(positions::add);
        source.fields().forEach(field -> fields.add(new Field(field.name(), field.type())));
        continue;
      } else {
        position = Queries.position(source.fields(), item.text);
      }
      DataType type = widened.fields().get(position).type();
      if (item.cast != null && !item.cast.equals(type) && !(isKey(type) && isKey(item.cast))) {
        return null;
      }
      positions.add(position);
      fields.add(new Field(item.alias, item.cast == null ? type : item.cast));
    }
    return widened.pick(positions, fields);
  }

  /** A query for the positions of the rows that this one keeps, in its order. */
  List<Token> rowNumberQuery() {
    return SqlText.tokens(
        "SELECT rowid FROM", SqlText.quote(table), version, SqlText.quote(List.of(alias)), tail);
  }

  private static boolean isKey(DataType type) {
    return type.isInteger() || type.isText();
  }

  private static @Nullable Item item(Session session, Tokens in, int position) {
    if (in.accept("*")) {
      return new Item("*", false, "*", null);
    }
    boolean cast = in.accept("cast", "(");
    Token first = in.peek();
    boolean constant = first.kind() == Token.Kind.STRING;
    if (!constant && (!first.isName() || NOT_COLUMNS.stream().anyMatch(first::is))) {
      return null;
    }
    String text = constant ? in.string() : in.name();
    if (!cast) {
      return new Item(text, constant, alias(in, constant ? "_c" + position : text), null);
    } else if (!in.accept("as")) {
      return null;
    }
    DataType type = new Types(session, in).type();
    in.expect(")");
    return new Item(text, constant, alias(in, "_c" + position), type);
  }

  private static String alias(Tokens in, String otherwise) {
    boolean named =
        in.accept("as") || (in.peek().isName() && CLAUSES.stream().noneMatch(in.peek()::is));
    return named && in.peek().isName() ? in.name() : otherwise;
  }

  /** Whether the tail only filters and sorts, by the table's own columns. */
  private static boolean isPlain(List<Token> tail, List<Item> items) {
    if (!tail.isEmpty() && !tail.get(0).is("where") && !tail.get(0).is("order")) {
      return false;
    }
    boolean sorting = false;
    for (Token token : tail) {
      sorting |= token.is("order");
      boolean byOutput =
          token.kind() == Token.Kind.NUMBER
              || items.stream()
                  .anyMatch(i -> !i.alias.equals(i.text) && i.alias.equals(token.lower()));
      if (NOT_PLAIN.stream().anyMatch(token::is)
          || token.lower().equals("rowid")
          || (sorting && byOutput)) {
        return false;
      }
    }
    return true;
  }
}
