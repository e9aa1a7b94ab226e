package io.maxcompute.connector.emulator.sql;

import static io.maxcompute.connector.emulator.sql.SqlText.quote;
import static io.maxcompute.connector.emulator.sql.SqlText.tokens;
import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MERGE INTO, with at most one clause for each of UPDATE, DELETE and INSERT. It is atomic. */
final class Merge {
  /** {@code action} begins with its verb. */
  private record Clause(boolean matched, List<Token> condition, List<Token> action) {
    String verb() {
      return action.get(0).lower();
    }
  }

  private final Table table;
  private final RowEdits edits;
  private final CopyingSelect select;
  private final String target;
  private final String source;
  private final String rowId;
  private final List<Token> on;
  private final List<Clause> clauses = new ArrayList<>();

  Merge(Session session, Tokens in) {
    List<String> name = in.dottedName();
    table = session.table(name);
    edits = new RowEdits(session, table);
    select = new CopyingSelect(session);
    String alias = alias(in, "using", name.get(name.size() - 1));
    select.table(alias, name);
    target = quote(name) + " " + quote(List.of(alias));
    rowId = quote(List.of(alias)) + ".rowid";
    source = source(session, in);
    List<List<Token>> parts = splitAtClauses(in.rest());
    on = parts.get(0);
    parts.subList(1, parts.size()).forEach(this::addClause);
  }

  private String source(Session session, Tokens in) {
    List<String> name = in.peek().is("(") ? List.of("source") : in.dottedName();
    List<Token> query =
        in.peek().is("(") ? in.parenthesised() : tokens("SELECT * FROM", quote(name));
    String alias = alias(in, "on", name.get(name.size() - 1));
    select.rows(alias, CopyingSelect.run(session, query));
    return quote(List.of(alias));
  }

  private static String alias(Tokens in, String next, String otherwise) {
    in.accept("as");
    String alias = in.peek().is(next) ? otherwise : in.name();
    in.expect(next);
    return alias;
  }

  /** Splits only at WHEN MATCHED and WHEN NOT MATCHED, because a CASE has a WHEN too. */
  private static List<List<Token>> splitAtClauses(List<Token> tokens) {
    List<List<Token>> parts = new ArrayList<>(List.of(new ArrayList<>()));
    for (Tokens in = new Tokens(tokens); !in.atEnd(); ) {
      if (in.peek().is("when") && in.peek(in.peek(1).is("not") ? 2 : 1).is("matched")) {
        parts.add(new ArrayList<>());
      }
      parts.get(parts.size() - 1).add(in.next());
    }
    return parts;
  }

  private void addClause(List<Token> text) {
    Tokens in = new Tokens(text);
    boolean matched = in.accept("when", "matched") || !in.accept("when", "not", "matched");
    boolean conditional = in.accept("and");
    List<Token> condition = new ArrayList<>();
    while (!in.peek().is("then")
        || Stream.of("update", "delete", "insert").noneMatch(in.peek(1)::is)) {
      condition.add(conditional ? in.next() : fail(in));
    }
    in.next();
    Clause clause = new Clause(matched, condition, in.rest());
    for (Clause earlier : clauses) {
      if (earlier.verb().equals(clause.verb())) {
        throw ServiceError.unsupported("several clauses of one kind in a MERGE");
      } else if (!earlier.matched || (matched && earlier.condition.isEmpty())) {
        throw SqlErrors.semantic(
            "WHEN NOT MATCHED must come last, and the first of two WHEN MATCHED needs a condition");
      }
    }
    if (matched == clause.verb().equals("insert")) {
      throw SqlErrors.semantic("only WHEN NOT MATCHED inserts, and it does nothing else");
    }
    clauses.add(clause);
  }

  private static Token fail(Tokens in) {
    throw in.unexpected();
  }

  void run() {
    List<Token> pairs = tokens(target, "JOIN", source, "ON", on);
    Set<Long> matched = new HashSet<>();
    for (List<?> pair : select.select(List.of(tokens(rowId)), pairs).values()) {
      if (!matched.add((Long) requireNonNull(pair.get(0)))) {
        throw ServiceError.invalid(
            "ODPS-0121095:Invalid argument - a row of %s is matched by several rows of the source"
                .formatted(table.name()));
      }
    }
    for (Clause clause : clauses) {
      List<Token> condition = clause.condition.isEmpty() ? tokens("TRUE") : clause.condition;
      Tokens action = new Tokens(clause.action);
      if (action.accept("insert")) {
        insert(action, condition);
      } else {
        change(action, tokens(pairs, "WHERE", condition), matched);
      }
    }
    edits.apply();
  }

  /** {@code untouched} has the matched rows that no earlier clause has taken. */
  private void change(Tokens action, List<Token> from, Set<Long> untouched) {
    RowEdits.Assignments set =
        action.accept("update", "set") ? edits.assignments(action.rest()) : null;
    List<List<Token>> items = new ArrayList<>(set == null ? List.of() : set.values());
    items.add(0, tokens(rowId));
    for (List<@Nullable Object> row : select.select(items, from).values()) {
      long position = (Long) requireNonNull(row.get(0));
      if (!untouched.remove(position)) {
        continue;
      }
      if (set == null) {
        edits.delete(position);
      } else {
        edits.update(position, set, row.subList(1, row.size()));
      }
    }
  }

  private void insert(Tokens action, List<Token> condition) {
    List<Field> columns = table.definition.allColumns();
    if (table.definition.autoPartition() != null) {
      // The one form that the vendor's dbt adapter is known to run on such a table.
      columns = table.definition.columns;
      if (!action.peek().is("(")
          || !action.names().equals(columns.stream().map(Field::name).toList())) {
        throw ServiceError.unsupported(
            "a MERGE into an auto-partitioned table whose INSERT does not list exactly its data columns");
      }
    } else if (action.peek().is("(")) {
      throw ServiceError.unsupported(
          "a list of columns in a MERGE into a table that is not auto-partitioned");
    }
    action.expect("values");
    List<List<Token>> values = Tokens.split(action.parenthesised(), ",");
    if (values.size() != columns.size()) {
      throw SqlErrors.semantic(
          "INSERT has %s values for the %s columns %s"
              .formatted(
                  values.size(), columns.size(), columns.stream().map(Field::name).toList()));
    }
    List<Token> from =
        tokens(
            source, "LEFT JOIN", target, "ON", on, "WHERE", rowId, "IS NULL AND (", condition, ")");
    select.select(values, from).values().forEach(edits::insert);
  }
}
