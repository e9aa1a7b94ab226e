package io.maxcompute.connector.emulator.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.data.BadValueException;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.List;
import java.util.stream.Collectors;

/** Runs a statement. The caller holds the catalog's lock. */
public final class Sql {
  private static final int MAX_BYTES = 2 << 20;

  private Sql() {}

  /** Checks a script against the grammar and the limit of its size. Needs no lock. */
  public static void check(String script) {
    if (script.getBytes(UTF_8).length > MAX_BYTES) {
      throw SqlErrors.parse("the SQL text exceeds 2 MB");
    }
    try {
      Grammar.check(script);
    } catch (ServiceError e) {
      NewerSyntax.refuse(script);
      throw e;
    }
  }

  /** Runs a checked script, and returns the outcome of its last statement. */
  public static Outcome run(Session session, String script) {
    List<List<Token>> statements =
        Tokens.split(Lexer.tokens(script), ";").stream().filter(part -> !part.isEmpty()).toList();
    if (statements.size() > 1
        && !session.trusted()
        && !"script".equals(session.settings().get("odps.sql.submit.mode"))) {
      throw SqlErrors.parse("several statements need odps.sql.submit.mode=script");
    }
    Outcome outcome = Outcome.of("");
    for (List<Token> statement : statements) {
      if (statement.get(0).is("set")) {
        session = set(session, statement);
        continue;
      }
      try {
        Session current = session;
        outcome = session.catalog().inOneVersion(() -> run(current, new Tokens(statement), script));
      } catch (BadValueException e) {
        throw ServiceError.invalid("ODPS-0121095:Invalid argument - " + e.getMessage());
      }
    }
    return outcome;
  }

  private static Outcome run(Session session, Tokens in, String script) {
    Token first = in.peek();
    if (first.is("with") && Tokens.split(in.remaining(), "insert").size() > 1) {
      throw ServiceError.unsupported("WITH before INSERT");
    } else if (first.is("select") || first.is("with") || first.is("(") || first.is("values")) {
      return new Outcome("", Queries.run(session, in.rest()));
    } else if (in.accept("show")) {
      return Outcome.of(new Ddl(session, in).show());
    } else if (in.accept("desc") || in.accept("describe")) {
      return Outcome.of(Description.of(session, in));
    } else if (in.accept("insert")) {
      new Insert(session, in).run();
    } else if (in.accept("update")) {
      new Update(session, in).update();
    } else if (in.accept("delete", "from")) {
      new Update(session, in).delete();
    } else if (in.accept("merge", "into")) {
      new Merge(session, in).run();
    } else if (in.accept("create", "schema")) {
      new Ddl(session, in).createSchema();
    } else if (in.accept("create")) {
      new CreateTable(session, in).run(script);
    } else {
      new Ddl(session, in).run();
    }
    return Outcome.of("");
  }

  private static Session set(Session session, List<Token> statement) {
    List<String> sides =
        Tokens.split(statement.subList(1, statement.size()), "=").stream()
            .map(side -> side.stream().map(Token::text).collect(Collectors.joining()))
            .toList();
    if (sides.size() != 2) {
      throw ServiceError.unsupported("SET other than SET name=value");
    }
    return session.with(sides.get(0), sides.get(1));
  }
}
