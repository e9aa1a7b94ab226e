package io.maxcompute.connector.emulator.sql;

import com.aliyun.odps.sqa.commandapi.antlr.sql.OdpsLexer;
import com.aliyun.odps.sqa.commandapi.antlr.sql.OdpsParser;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.jspecify.annotations.Nullable;

/** Checks SQL against the vendor's own grammar. */
final class Grammar {
  private static final Set<String> NEWER_TYPES = Set.of("json", "timestamp_ntz");
  private static final BaseErrorListener FAIL =
      new BaseErrorListener() {
        @Override
        public void syntaxError(
            Recognizer<?, ?> recognizer,
            @Nullable Object symbol,
            int line,
            int column,
            String message,
            @Nullable RecognitionException cause) {
          String problem =
              symbol instanceof org.antlr.v4.runtime.Token token
                  ? "invalid token '" + token.getText() + "'"
                  : message;
          throw SqlErrors.parse("[" + line + "," + (column + 1) + "] " + problem);
        }
      };

  private Grammar() {}

  static void check(String sql) {
    try {
      parse(sql, PredictionMode.SLL);
    } catch (ServiceError e) {
      // The quick mode refuses some valid statements; the full one has the last word.
      parse(sql, PredictionMode.LL);
    }
  }

  private static void parse(String sql, PredictionMode mode) {
    OdpsLexer lexer = new OdpsLexer(CharStreams.fromString(sql));
    lexer.removeErrorListeners();
    lexer.addErrorListener(FAIL);
    OdpsParser parser =
        new OdpsParser(
            new CommonTokenStream(
                new ListTokenSource(
                    olderSpelling(
                        plainPartitioning(
                            withoutMergeColumns(
                                withoutTimeTravel(
                                    lexer.getAllTokens().stream()
                                        .filter(
                                            token ->
                                                token.getChannel()
                                                    == OdpsLexer.DEFAULT_TOKEN_CHANNEL)
                                        .toList())))))));
    parser.removeErrorListeners();
    parser.addErrorListener(FAIL);
    parser.getInterpreter().setPredictionMode(mode);
    parser.script();
  }

  /**
   * The grammar predates two types, the truncation of several partitions and OR REPLACE TABLE, so
   * these are put as what has the same shape: DATETIME, DROP PARTITION and TABLE.
   */
  private static List<CommonToken> olderSpelling(List<? extends org.antlr.v4.runtime.Token> lexed) {
    List<CommonToken> tokens = new ArrayList<>();
    CommonToken truncate = null;
    for (org.antlr.v4.runtime.Token original : lexed) {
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
  private static List<org.antlr.v4.runtime.Token> withoutMergeColumns(
      List<? extends org.antlr.v4.runtime.Token> lexed) {
    List<org.antlr.v4.runtime.Token> tokens = new ArrayList<>(lexed);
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
  private static List<org.antlr.v4.runtime.Token> plainPartitioning(
      List<? extends org.antlr.v4.runtime.Token> lexed) {
    List<org.antlr.v4.runtime.Token> tokens = new ArrayList<>();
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
  private static List<org.antlr.v4.runtime.Token> withoutTimeTravel(
      List<? extends org.antlr.v4.runtime.Token> lexed) {
    List<org.antlr.v4.runtime.Token> tokens = new ArrayList<>();
    for (int i = 0; i < lexed.size(); i++) {
      if (i + 3 < lexed.size()
          && lexed.get(i + 1).getType() == OdpsLexer.KW_AS
          && lexed.subList(i, i + 4).stream()
              .map(org.antlr.v4.runtime.Token::getText)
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
  private static boolean isFloatSuffix(CommonToken before, org.antlr.v4.runtime.Token token) {
    return token.getText().equalsIgnoreCase("f")
        && before.getType() == OdpsLexer.Number
        && before.getStopIndex() + 1 == token.getStartIndex();
  }
}
