package io.maxcompute.connector.emulator.sql;

import static io.maxcompute.connector.emulator.sql.SqlText.quote;
import static io.maxcompute.connector.emulator.sql.SqlText.tokens;
import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.data.BatchBuilder;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT in which DuckDB chooses the rows and computes the expressions, while an item that only
 * names a column is copied from storage and so stays exact.
 */
final class CopyingSelect {
  private static final Set<String> NOT_ROW_BY_ROW =
      Set.of("distinct", "group", "having", "union", "intersect", "except", "minus", "order", "*");
  private static final Set<String> NOT_ALIASES =
      Set.of("on", "where", "join", "inner", "left", "right", "full", "cross", "limit");

  private record Source(List<Field> fields, List<List<@Nullable Object>> rows) {}

  private record Origin(String alias, int position) {}

  private final Session session;
  private final Map<String, Source> byAlias = new LinkedHashMap<>();
  private final Map<String, Relation> given = new HashMap<>();

  CopyingSelect(Session session) {
    this.session = session;
  }

  /** Runs any query. Each branch of a UNION ALL that works row by row copies its columns. */
  static Relation run(Session session, List<Token> query) {
    List<List<Token>> parts = Tokens.split(query, "union");
    if (!query.get(0).is("select") || parts.stream().skip(1).anyMatch(p -> !p.get(0).is("all"))) {
      return Queries.run(session, query);
    }
    Relation first = branch(session, parts.get(0));
    List<Rows> rows = new ArrayList<>(List.of(first.rows()));
    List<Integer> all = Field.positions(first.fields());
    for (List<Token> part : parts.subList(1, parts.size())) {
      Relation next = branch(session, part.subList(1, part.size()));
      if (next.fields().size() != all.size()) {
        throw SqlErrors.semantic("the branches of UNION ALL differ in their numbers of columns");
      }
      rows.add(next.pick(all, first.fields()).rows());
    }
    return new Relation(first.fields(), Rows.concat(rows));
  }

  private static Relation branch(Session session, List<Token> query) {
    List<List<Token>> sides = Tokens.split(query, "from");
    if (sides.size() != 2
        || !query.get(0).is("select")
        || NOT_ROW_BY_ROW.stream().anyMatch(word -> Tokens.split(query, word).size() > 1)
        || sides.get(0).stream().anyMatch(token -> token.is("("))) {
      return Queries.run(session, query);
    }
    CopyingSelect select = new CopyingSelect(session);
    for (List<Token> joined : Tokens.split(sides.get(1), "join")) {
      Tokens in = new Tokens(joined);
      if (!in.peek().isName() || in.peek().is("values")) {
        return Queries.run(session, query);
      }
      List<String> name = in.dottedName();
      in.accept("as");
      boolean aliased = in.peek().isName() && NOT_ALIASES.stream().noneMatch(in.peek()::is);
      select.table(aliased ? in.name() : name.get(name.size() - 1), name);
    }
    return select.select(
        Tokens.split(sides.get(0).subList(1, sides.get(0).size()), ","), sides.get(1));
  }

  /** Says that FROM has this table under this alias. */
  void table(String alias, List<String> name) {
    Relation all = Queries.runForView(session, Lexer.tokens("SELECT * FROM " + quote(name)));
    byAlias.put(alias, new Source(all.fields(), all.values()));
  }

  /** Lets FROM name these rows by their alias. */
  void rows(String alias, Relation rows) {
    given.put(alias, rows);
    byAlias.put(alias, new Source(rows.fields(), rows.values()));
  }

  /** In an item, {@code alias.rowid} is a row's position in its table. */
  Relation select(List<List<Token>> items, List<Token> from) {
    List<@Nullable Origin> origins = new ArrayList<>();
    List<Token> query = new ArrayList<>();
    for (List<Token> item : items) {
      Origin origin = origin(Tokens.split(item, "as").get(0));
      origins.add(origin);
      query.addAll(
          tokens(
              query.isEmpty() ? "SELECT" : ",",
              origin == null ? item : quote(List.of(origin.alias)) + ".rowid"));
    }
    Relation computed = Queries.run(session, tokens(query, "FROM", from), given);
    List<Field> fields = new ArrayList<>(computed.fields());
    List<List<@Nullable Object>> rows = new ArrayList<>();
    computed.values().forEach(row -> rows.add(new ArrayList<>(row)));
    for (int i = 0; i < items.size(); i++) {
      Origin origin = origins.get(i);
      if (origin != null) {
        Source source = requireNonNull(byAlias.get(origin.alias));
        String name = items.get(i).get(items.get(i).size() - 1).lower();
        fields.set(i, new Field(name, source.fields.get(origin.position).type()));
        for (List<@Nullable Object> row : rows) {
          if (row.get(i) instanceof Long number) {
            row.set(i, source.rows.get(number.intValue()).get(origin.position));
          }
        }
      }
    }
    return new Relation(fields, Rows.of(BatchBuilder.build(fields, rows)));
  }

  /** Null unless the item names one column. */
  private @Nullable Origin origin(List<Token> item) {
    boolean qualified = item.size() == 3 && item.get(1).is(".");
    Token last = item.get(item.size() - 1);
    if (!(qualified || item.size() == 1) || !last.isName() || last.is("null")) {
      return null;
    }
    List<Origin> found = new ArrayList<>();
    byAlias.forEach(
        (alias, source) -> {
          int position = Field.indexOf(source.fields, last.lower());
          if (position >= 0 && (!qualified || alias.equals(item.get(0).lower()))) {
            found.add(new Origin(alias, position));
          }
        });
    return found.size() == 1 ? found.get(0) : null;
  }
}
