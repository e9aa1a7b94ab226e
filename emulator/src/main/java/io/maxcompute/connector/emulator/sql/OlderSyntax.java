package io.maxcompute.connector.emulator.sql;

import com.aliyun.odps.sqa.commandapi.antlr.sql.OdpsLexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/** Rewrites newer syntax that the emulator runs into what the vendor's published grammar knows. */
final class OlderSyntax {
  private static final Set<String> NEWER_TYPES = Set.of("json", "timestamp_ntz");

  private OlderSyntax() {}

  static List<CommonToken> of(List<? extends Token> lexed) {
    return olderSpelling(plainPartitioning(withoutMergeColumns(withoutTimeTravel(lexed))));
  }

  /**
   * The grammar predates two types, the truncation of several partitions and OR REPLACE TABLE, so
   * these are put as what has the same shape: DATETIME, DROP PARTITION and TABLE.
   */
  private static List<CommonToken> olderSpelling(List<? extends Token> lexed) {
    List<CommonToken> tokens = new ArrayList<>();
    CommonToken truncate = null;
    for (Token original : lexed) {
      if (!tokens.isEmpty() && isFloatSuffix(tokens.get(tokens.size() - 1), original)) {
        continue;
      }
      CommonToken token = new CommonToken(original);
      if (NEWER_TYPES.contains(token.getText().toLowerCase(Locale.ROOT))) {
        token.setType(OdpsLexer.KW_DATETIME);
      } else if (token.getType() == OdpsLexer.KW_TRUNCATE) {
        truncate = token;
      } else if (token.getType() == OdpsLexer.SEMICOLON) {
        truncate = null;
      } else if (token.getType() == OdpsLexer.KW_PARTITION && truncate != null) {
        truncate.setType(OdpsLexer.KW_ALTER);
        tokens.add(new CommonToken(OdpsLexer.KW_DROP, "DROP"));
        truncate = null;
      } else if (token.getType() == OdpsLexer.KW_TABLE
          && tokens.size() >= 2
          && tokens.get(tokens.size() - 1).getType() == OdpsLexer.KW_REPLACE) {
        tokens.subList(tokens.size() - 2, tokens.size()).clear();
      }
      tokens.add(token);
    }
    return tokens;
  }

  /** The grammar predates the list of columns in a MERGE's INSERT. {@link Merge} checks that. */
  private static List<Token> withoutMergeColumns(List<? extends Token> lexed) {
    List<Token> tokens = new ArrayList<>(lexed);
    for (int i = 2; i < tokens.size(); i++) {
      if (tokens.get(i - 2).getType() == OdpsLexer.KW_THEN
          && tokens.get(i - 1).getType() == OdpsLexer.KW_INSERT
          && tokens.get(i).getType() == OdpsLexer.LPAREN) {
        int type;
        do {
          type = tokens.remove(i).getType();
        } while (type != OdpsLexer.RPAREN && i < tokens.size());
      }
    }
    return tokens;
  }

  /** Puts AUTO PARTITIONED BY, which the grammar predates too, as an ordinary partition column. */
  private static List<Token> plainPartitioning(List<? extends Token> lexed) {
    List<Token> tokens = new ArrayList<>();
    for (int i = 0; i < lexed.size(); i++) {
      if (lexed.get(i).getText().equalsIgnoreCase("auto")
          && i + 3 < lexed.size()
          && lexed.get(i + 1).getType() == OdpsLexer.KW_PARTITIONED
          && lexed.get(i + 3).getType() == OdpsLexer.LPAREN) {
        tokens.addAll(lexed.subList(i + 1, i + 4));
        tokens.addAll(new OdpsLexer(CharStreams.fromString("ds STRING)")).getAllTokens());
        i += 3;
        for (int depth = 1; depth > 0 && i + 1 < lexed.size(); ) {
          int type = lexed.get(++i).getType();
          depth += type == OdpsLexer.LPAREN ? 1 : type == OdpsLexer.RPAREN ? -1 : 0;
        }
      } else {
        tokens.add(lexed.get(i));
      }
    }
    return tokens;
  }

  /** Leaves out AS OF with a constant, which the grammar predates too. */
  private static List<Token> withoutTimeTravel(List<? extends Token> lexed) {
    List<Token> tokens = new ArrayList<>();
    for (int i = 0; i < lexed.size(); i++) {
      if (i + 3 < lexed.size()
          && lexed.get(i + 1).getType() == OdpsLexer.KW_AS
          && lexed.subList(i, i + 4).stream()
              .map(Token::getText)
              .collect(Collectors.joining(" "))
              .matches("(?i)version as of \\d+|timestamp as of ['\"].*")) {
        i += 3;
      } else {
        tokens.add(lexed.get(i));
      }
    }
    return tokens;
  }

  /** The grammar takes the F of 1.5F for an alias. */
  private static boolean isFloatSuffix(CommonToken before, Token token) {
    return token.getText().equalsIgnoreCase("f")
        && before.getType() == OdpsLexer.Number
        && before.getStopIndex() + 1 == token.getStartIndex();
  }
}
