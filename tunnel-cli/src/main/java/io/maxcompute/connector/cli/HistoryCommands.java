package io.maxcompute.connector.cli;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.Invocation;
import io.maxcompute.connector.cli.history.History;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.common.config.OptionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;

/** The show and purge commands. */
final class HistoryCommands {
  private static final int DEFAULT_ENTRIES = 20;

  private HistoryCommands() {}

  static void show(Invocation invocation, Flags flags, History history, Host host)
      throws IOException {
    String what = invocation.arguments().get(0);
    Optional<String> id = invocation.arguments().stream().skip(1).findFirst();
    switch (what.toLowerCase(Locale.ROOT)) {
      case "history", "h" -> {
        if (id.isPresent()) {
          throw new OptionException("'show history' takes no session. Limit the list with -n.");
        }
        long most = flags.number(Flag.NUMBER, 1, Long.MAX_VALUE, DEFAULT_ENTRIES);
        for (Session session : history.newestFirst().stream().limit(most).toList()) {
          // On standard error, where scripts written for odpscmd look for it.
          host.err().println(entry(session));
        }
      }
      case "log", "l" -> Files.copy(history.find(id).log(), host.out());
      case "bad", "b" -> {
        for (Path file : history.find(id).badFiles()) {
          Files.copy(file, host.out());
        }
      }
      default ->
          throw new OptionException("Cannot show '" + what + "': expected history, log or bad.");
    }
  }

  /** The session's line in a list. */
  static String entry(Session session) throws IOException {
    return "%s\t%s\t'%s'".formatted(session.id(), session.status(), session.get("command"));
  }

  static void purge(Invocation invocation, History history, Host host) throws IOException {
    String days = invocation.arguments().stream().findFirst().orElse("3");
    if (!days.matches("\\d{1,12}")) {
      throw new OptionException(
          "Cannot use '" + days + "' as a number of days: expected a whole number.");
    }
    for (String id : history.purge(Duration.ofDays(Long.parseLong(days)))) {
      host.println(id);
    }
  }
}
