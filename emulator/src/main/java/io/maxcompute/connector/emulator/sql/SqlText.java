package io.maxcompute.connector.emulator.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Builds the queries that one statement runs for its own work. */
final class SqlText {
  private SqlText() {}

  static String quote(List<String> name) {
    return name.stream()
        .map(part -> "`" + part.replace("`", "``") + "`")
        .collect(Collectors.joining("."));
  }

  /** Joins SQL text and lists of tokens. */
  static List<Token> tokens(Object... pieces) {
    List<Token> all = new ArrayList<>();
    for (Object piece : pieces) {
      if (piece instanceof List<?> tokens) {
        tokens.forEach(token -> all.add((Token) token));
      } else {
        all.addAll(Lexer.tokens(piece.toString()));
      }
    }
    return all;
  }
}
