package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL that the grammar has accepted into tokens. */
final class Lexer {
  private static final Pattern PLAIN =
      Pattern.compile(
          "(?<blank>\\s+|--[^\\n]*|(?s:/\\*.*?\\*/))"
              + "|(?<number>(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][-+]?\\d+)?(?i:BD|[YSLFD])?(?!\\w))"
              + "|(?<word>[\\p{L}\\w]+)"
              + "|<=>|<>|<=|>=|!=|==|\\|\\||->|(?s:.)");
  private static final Pattern CODE = Pattern.compile("u(\\p{XDigit}{4})|([01][0-7]{2})");

  private final String sql;
  private int at;

  private Lexer(String sql) {
    this.sql = sql;
  }

  static List<Token> tokens(String sql) {
    return new Lexer(sql).all();
  }

  private List<Token> all() {
    List<Token> tokens = new ArrayList<>();
    Matcher plain = PLAIN.matcher(sql);
    while (at < sql.length()) {
      int start = at;
      char c = sql.charAt(at);
      if (c == '`') {
        tokens.add(new Token(Kind.QUOTED_NAME, quoted(c), start));
      } else if (c == '\'' || c == '"') {
        String text = quoted(c);
        int last = tokens.size() - 1;
        // Adjacent literals are one string, so 'it''s' has no quote in it.
        if (last >= 0 && tokens.get(last).kind() == Kind.STRING) {
          text = tokens.remove(last).text() + text;
        }
        tokens.add(new Token(Kind.STRING, text, start));
      } else if (plain.region(at, sql.length()).lookingAt()) {
        at = plain.end();
        if (plain.group("blank") == null) {
          Kind other = plain.group("word") != null ? Kind.WORD : Kind.SYMBOL;
          tokens.add(
              new Token(plain.group("number") != null ? Kind.NUMBER : other, plain.group(), start));
        }
      }
    }
    return tokens;
  }

  private String quoted(char quote) {
    StringBuilder text = new StringBuilder();
    for (at++; at < sql.length(); ) {
      char c = sql.charAt(at++);
      if (c == '`' && quote == '`' && sql.startsWith("`", at)) {
        text.append(sql.charAt(at++));
      } else if (c == quote) {
        return text.toString();
      } else if (c == '\\' && quote != '`' && at < sql.length()) {
        text.append(escape());
      } else {
        text.append(c);
      }
    }
    throw SqlErrors.parse("a quote is not closed");
  }

  private String escape() {
    Matcher code = CODE.matcher(sql).region(at, sql.length());
    if (code.lookingAt()) {
      at = code.end();
      return Character.toString(
          code.group(1) != null
              ? Integer.parseInt(code.group(1), 16)
              : Integer.parseInt(code.group(2), 8));
    }
    char c = sql.charAt(at++);
    return switch (c) {
      case 'b' -> "\b";
      case 't' -> "\t";
      case 'n' -> "\n";
      case 'r' -> "\r";
      case 'Z' -> "\032";
      case '0' -> "\0";
      case '%', '_' -> "\\" + c;
      default -> String.valueOf(c);
    };
  }
}
