package io.maxcompute.connector.emulator.sql;

import java.util.Locale;

/**
 * A piece of SQL.
 *
 * @param text without its quotes and escapes
 * @param start where it begins in the statement
 */
record Token(Kind kind, String text, int start) {
  enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    SYMBOL,
    END
  }

  /** Whether this is the keyword or symbol. */
  boolean is(String expected) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(expected);
  }

  /** By how much this changes the depth of parentheses. */
  int nesting() {
    return is("(") ? 1 : is(")") ? -1 : 0;
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  String lower() {
    return text.toLowerCase(Locale.ROOT);
  }
}
