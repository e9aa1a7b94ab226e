package io.maxcompute.connector.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Passes the common module's log lines to a reporter while a transfer runs. The bundled logger has
 * no appenders and prints each line to {@code System.err}, so this class replaces that stream.
 */
final class ConnectorLog implements AutoCloseable {
  /** The command prints its own totals, so these lines go only to the session's log. */
  private static final Pattern SUMMARY =
      Pattern.compile("INFO (Planned the read of|Committed the write to) ");

  private final PrintStream original = System.err;

  ConnectorLog(Reporter reporter) {
    System.setErr(
        new PrintStream(original, true, UTF_8) {
          @Override
          public void println(@Nullable String text) {
            String line = String.valueOf(text);
            if (SUMMARY.matcher(line).lookingAt()) {
              reporter.log(line);
            } else {
              reporter.say(line);
            }
          }
        });
  }

  @Override
  public void close() {
    System.setErr(original);
  }
}
