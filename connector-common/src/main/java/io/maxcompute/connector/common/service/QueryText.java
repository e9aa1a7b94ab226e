package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Tells a query from a statement that changes something. Reads may run twice, so they must not. */
final class QueryText {
  private static final Set<String> OPENERS = Set.of("SELECT", "WITH", "FROM", "VALUES", "(");
  private static final Set<String> AFTER_COMMON_TABLES = Set.of("SELECT", "FROM", "VALUES", "(");

  private static final String SEVERAL =
      "it holds more than one statement. Give settings as 'sql.<name>' options";

  private final String sql;

  /** Words and punctuation outside all parentheses; each quoted text is one quote character. */
  private final List<String> outline = new ArrayList<>();

  private int at;
  private int end;

  private QueryText(String sql) {
    this.sql = sql;
    end = sql.length();
  }

  /** Returns the query without a closing semicolon, or refuses anything but one query. */
  public static String check(String sql) {
    QueryText text = new QueryText(sql);
    if (!text.scan()) {
      throw refused(SEVERAL);
    }
    text.checkOutline();
    return sql.substring(0, text.end);
  }

  /** The same for one statement of any kind. */
  static String single(String sql) {
    QueryText text = new QueryText(sql);
    boolean single = text.scan();
    if (!single || text.outline.isEmpty()) {
      throw new MaxComputeException(
          "Cannot run the SQL: "
              + (single ? "it is empty" : SEVERAL + ", and run each statement by itself")
              + ".");
    }
    return sql.substring(0, text.end);
  }

  /** Returns false if a second statement follows. */
  private boolean scan() {
    int depth = 0;
    for (String token = next(); !token.isEmpty(); token = next()) {
      if (token.equals(";")) {
        end = Math.min(end, at - 1);
      } else if (end < sql.length()) {
        return false;
      } else {
        depth -= token.equals(")") ? 1 : 0;
        if (depth <= 0) {
          outline.add(token);
        }
        depth += token.equals("(") ? 1 : 0;
      }
    }
    return true;
  }

  private void checkOutline() {
    if (outline.isEmpty() || !OPENERS.contains(outline.get(0))) {
      throw refused(outline.isEmpty() ? "it is empty" : "it starts with " + outline.get(0));
    }
    boolean inCommonTables = outline.get(0).equals("WITH");
    for (int i = 1; i < outline.size(); i++) {
      String before = outline.get(i - 1);
      String token = outline.get(i);
      if (before.equals("INSERT") && (token.equals("INTO") || token.equals("OVERWRITE"))) {
        throw refused("it holds an INSERT");
      }
      if (inCommonTables && before.equals(")") && !token.equals(",") && !token.equals("AS")) {
        if (!AFTER_COMMON_TABLES.contains(token)) {
          throw refused("its WITH clause is followed by " + token);
        }
        inCommonTables = false;
      }
    }
  }

  private String next() {
    while (at < sql.length()) {
      char c = sql.charAt(at);
      if (Character.isWhitespace(c) || c == '\uFEFF') {
        at++;
      } else if (sql.startsWith("--", at)) {
        // As in the vendor's lexer, a carriage return ends the comment too.
        while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
          at++;
        }
      } else if (sql.startsWith("/*", at)) {
        at += 2;
        skipPast("*/");
      } else if (sql.regionMatches(true, at, "R'(", 0, 3)
          || sql.regionMatches(true, at, "R\"(", 0, 3)) {
        skipPast(")" + sql.charAt(at + 1));
        return "'";
      } else if (c == '\'' || c == '"' || c == '`') {
        for (at++; at < sql.length() && sql.charAt(at) != c; at++) {
          at += c != '`' && sql.charAt(at) == '\\' ? 1 : 0;
        }
        at++;
        return "'";
      } else {
        int start = at++;
        while (isWordPart(c) && at < sql.length() && isWordPart(sql.charAt(at))) {
          at++;
        }
        return sql.substring(start, at).toUpperCase(Locale.ROOT);
      }
    }
    return "";
  }

  private void skipPast(String mark) {
    int found = sql.indexOf(mark, at);
    at = found < 0 ? sql.length() : found + mark.length();
  }

  private static boolean isWordPart(char c) {
    return Character.isLetterOrDigit(c) || c == '_';
  }

  private static MaxComputeException refused(String reason) {
    return new MaxComputeException(
        "Cannot run the query: only one SELECT is allowed, and " + reason + ".");
  }
}
