package io.maxcompute.connector.emulator.sql;

import com.aliyun.odps.sqa.commandapi.antlr.sql.OdpsLexer;
import com.aliyun.odps.sqa.commandapi.antlr.sql.OdpsParser;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.List;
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
      // The fast SLL mode refuses some valid statements, so a failure is checked again in LL mode.
      parse(sql, PredictionMode.LL);
    }
  }

  private static void parse(String sql, PredictionMode mode) {
    OdpsLexer lexer = new OdpsLexer(CharStreams.fromString(sql));
    lexer.removeErrorListeners();
    lexer.addErrorListener(FAIL);
    List<CommonToken> tokens =
        OlderSyntax.of(
            lexer.getAllTokens().stream()
                .filter(token -> token.getChannel() == OdpsLexer.DEFAULT_TOKEN_CHANNEL)
                .toList());
    OdpsParser parser = new OdpsParser(new CommonTokenStream(new ListTokenSource(tokens)));
    parser.removeErrorListeners();
    parser.addErrorListener(FAIL);
    parser.getInterpreter().setPredictionMode(mode);
    parser.script();
  }
}
