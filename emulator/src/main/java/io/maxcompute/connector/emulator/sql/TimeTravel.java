package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.store.History;
import io.maxcompute.connector.emulator.store.Table;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;

/** VERSION AS OF and TIMESTAMP AS OF, with a constant. */
final class TimeTravel {
  private static final Pattern TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,3})?)?");

  private TimeTravel() {}

  /** Takes the clause after a table's name, if there is one. */
  static List<Token> clause(Tokens in) {
    Token first = in.peek();
    return in.accept("version", "as", "of") || in.accept("timestamp", "as", "of")
        ? List.of(first, in.peek(-2), in.peek(-1), in.next())
        : List.of();
  }

  /** The table as the clause wants it. */
  static Table apply(Session session, Table table, List<Token> clause) {
    if (clause.isEmpty()) {
      return table;
    }
    History history = history(table);
    long hours =
        Long.parseLong(table.definition.properties.getOrDefault("acid.data.retain.hours", "24"));
    Tokens value = new Tokens(clause.subList(3, 4));
    int version;
    Instant time;
    if (clause.get(0).is("version")) {
      version = value.integer();
      if (version < 1 || version > history.latest()) {
        throw SqlErrors.semantic(
            "%s has no version %d; its latest is %d"
                .formatted(table.name(), version, history.latest()));
      }
      time = version == history.latest() ? session.now() : history.timeOf(version);
    } else {
      time = time(session, value.string());
      version = history.at(time);
      if (version == 0) {
        throw SqlErrors.semantic(table.name() + " did not exist at " + time);
      }
    }
    if (hours == 0 || time.isBefore(session.now().minus(Duration.ofHours(hours)))) {
      throw SqlErrors.semantic(
          "the snapshot of %s is out of its acid.data.retain.hours, %d"
              .formatted(table.name(), hours));
    } else if (!history.hasColumnsOf(version)) {
      throw SqlErrors.semantic(
          "a column of %s has been dropped since version %d".formatted(table.name(), version));
    }
    return table.asOf(version);
  }

  static History history(Table table) {
    if (!table.definition.isDelta()) {
      throw SqlErrors.semantic(
          "time travel needs a Delta table, which " + table.name() + " is not");
    }
    return table.history;
  }

  private static Instant time(Session session, String text) {
    try {
      if (TIME.matcher(text).matches()) {
        return LocalDateTime.parse(text.length() == 10 ? text + "T00:00" : text.replace(' ', 'T'))
            .atZone(ZoneId.of(session.settings().getOrDefault("odps.sql.timezone", "UTC")))
            .toInstant();
      }
    } catch (DateTimeException e) {
      throw SqlErrors.semantic("invalid time or time zone: " + e.getMessage());
    }
    throw SqlErrors.semantic("invalid time '" + text + "'");
  }
}
