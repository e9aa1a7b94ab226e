package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A cursor over one statement. */
final class Tokens {
  private static final Token END = new Token(Kind.END, "the end of the statement", -1);

  private final List<Token> tokens;
  private int at;

  Tokens(List<Token> tokens) {
    this.tokens = tokens;
  }

  static Tokens of(String sql) {
    return new Tokens(Lexer.tokens(sql));
  }

  Token peek() {
    return peek(0);
  }

  Token peek(int ahead) {
    return at + ahead >= 0 && at + ahead < tokens.size() ? tokens.get(at + ahead) : END;
  }

  Token next() {
    if (atEnd()) {
      throw unexpected();
    }
    return tokens.get(at++);
  }

  boolean atEnd() {
    return at >= tokens.size();
  }

  List<Token> remaining() {
    return tokens.subList(at, tokens.size());
  }

  /** Takes everything that is left. */
  List<Token> rest() {
    List<Token> rest = remaining();
    at = tokens.size();
    return rest;
  }

  /** Takes these keywords or symbols, if all of them come next. */
  boolean accept(String... expected) {
    for (int i = 0; i < expected.length; i++) {
      if (!peek(i).is(expected[i])) {
        return false;
      }
    }
    at += expected.length;
    return true;
  }

  void expect(String... expected) {
    if (!accept(expected)) {
      throw unexpected();
    }
  }

  void expectEnd() {
    if (!atEnd()) {
      throw unexpected();
    }
  }

  /** An identifier, in lower case. */
  String name() {
    if (!peek().isName()) {
      throw unexpected();
    }
    return next().lower();
  }

  List<String> dottedName() {
    List<String> parts = new ArrayList<>();
    do {
      parts.add(name());
    } while (accept("."));
    return parts;
  }

  String string() {
    if (peek().kind() != Kind.STRING) {
      throw unexpected();
    }
    return next().text();
  }

  int integer() {
    if (peek().kind() != Kind.NUMBER || !peek().text().matches("\\d{1,9}")) {
      throw unexpected();
    }
    return Integer.parseInt(next().text());
  }

  /** A string or a number, as text. */
  String constant() {
    String sign = accept("-") ? "-" : "";
    return peek().kind() == Kind.NUMBER
        ? sign + next().text().replaceFirst("[YSLysl]$", "")
        : string();
  }

  /** Reads {@code (item, item)}. */
  void eachInParentheses(Runnable item) {
    expect("(");
    do {
      item.run();
    } while (accept(","));
    expect(")");
  }

  /** Takes a pair of parentheses, and returns what is between them. */
  List<Token> parenthesised() {
    expect("(");
    int start = at;
    for (int depth = 1; depth > 0; ) {
      depth += next().nesting();
    }
    return tokens.subList(start, at - 1);
  }

  /** Splits at a keyword or symbol, wherever it stands outside parentheses. */
  static List<List<Token>> split(List<Token> tokens, String separator) {
    List<List<Token>> parts = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int i = 0; i < tokens.size(); i++) {
      depth += tokens.get(i).nesting();
      if (depth == 0 && tokens.get(i).is(separator)) {
        parts.add(tokens.subList(start, i));
        start = i + 1;
      }
    }
    parts.add(tokens.subList(start, tokens.size()));
    return parts;
  }

  List<String> names() {
    List<String> names = new ArrayList<>();
    eachInParentheses(() -> names.add(name()));
    return names;
  }

  /**
   * The grammar has accepted the statement, so an unexpected token means that the emulator lacks
   * the feature.
   */
  ServiceError unexpected() {
    String place =
        tokens.subList(Math.max(0, at - 3), Math.min(tokens.size(), at + 2)).stream()
            .map(Token::text)
            .collect(Collectors.joining(" "));
    return ServiceError.unsupported("'%s' in '%s'".formatted(peek().text(), place));
  }
}
