package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Table;
import java.util.List;

/** Runs SELECT. */
final class Queries {
  private Queries() {}

  static Relation run(Session session, List<Token> query) {
    Projection plain = Projection.parse(session, query);
    if (plain != null && plain.tail().isEmpty()) {
      Table table = session.table(plain.table());
      Relation result = plain.apply(Relation.of(table, table.partitions()));
      if (result != null) {
        return result;
      }
    }
    throw ServiceError.unsupported("this query");
  }

  static Session insideView(Session session) {
    return new Session(
        session.catalog(), session.project(), session.user(), session.settings(), true);
  }

  static int position(List<Field> fields, String name) {
    int position = Field.indexOf(fields, name);
    if (position < 0) {
      throw SqlErrors.semantic("column " + name + " cannot be resolved");
    }
    return position;
  }
}
