package io.maxcompute.connector.emulator.sql;

import static io.maxcompute.connector.emulator.sql.SqlText.quote;
import static io.maxcompute.connector.emulator.sql.SqlText.tokens;
import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** UPDATE and DELETE, which work on transactional tables only. */
final class Update {
  private final Tokens in;
  private final List<String> name;
  private final RowEdits edits;
  private final CopyingSelect select;

  Update(Session session, Tokens in) {
    this.in = in;
    name = in.dottedName();
    edits = new RowEdits(session, session.table(name));
    select = new CopyingSelect(session);
  }

  void delete() {
    List<List<Token>> parts = Tokens.split(in.rest(), "where");
    new Tokens(parts.get(0)).expectEnd();
    matches(List.of(), parts).forEach(row -> edits.delete((Long) requireNonNull(row.get(0))));
    edits.apply();
  }

  void update() {
    in.expect("set");
    List<List<Token>> parts = Tokens.split(in.rest(), "where");
    if (Tokens.split(parts.get(0), "from").size() > 1) {
      throw ServiceError.unsupported("UPDATE with FROM");
    }
    RowEdits.Assignments set = edits.assignments(parts.get(0));
    select.table(name.get(name.size() - 1), name);
    for (List<@Nullable Object> row : matches(set.values(), parts)) {
      edits.update((Long) requireNonNull(row.get(0)), set, row.subList(1, row.size()));
    }
    edits.apply();
  }

  /** For each row that meets the condition, its position and then the values. */
  private List<List<@Nullable Object>> matches(List<List<Token>> values, List<List<Token>> parts) {
    List<List<Token>> items = new ArrayList<>(values);
    items.add(0, tokens(quote(name.subList(name.size() - 1, name.size())), ".rowid"));
    return select
        .select(items, tokens(quote(name), "WHERE", parts.size() > 1 ? parts.get(1) : "TRUE"))
        .values();
  }
}
