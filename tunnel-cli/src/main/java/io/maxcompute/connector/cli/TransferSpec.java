package io.maxcompute.connector.cli;

import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.Verb;
import io.maxcompute.connector.cli.history.Session;
import java.util.HashMap;
import java.util.Map;

/**
 * What a session was asked to do. It is stored, and holds no secret.
 *
 * @param table the argument as it was typed; empty for a query
 * @param command the command line as history shows it
 * @param options the connector's options, from {@link Account#storable}
 */
record TransferSpec(
    Verb verb,
    String path,
    String table,
    String command,
    boolean resumable,
    Flags flags,
    Map<String, String> options) {
  private static final String FLAG = "flag.";
  private static final String OPTION = "option.";

  static TransferSpec of(Session session) {
    return new TransferSpec(
        Verb.named(session.get("verb")),
        session.get("path"),
        session.get("table"),
        session.get("command"),
        Boolean.parseBoolean(session.get("resumable")),
        Flags.restore(session.entries(FLAG)),
        session.entries(OPTION));
  }

  Map<String, String> entries() {
    Map<String, String> entries = new HashMap<>();
    entries.put("verb", verb.toString());
    entries.put("path", path);
    entries.put("table", table);
    entries.put("command", command);
    entries.put("resumable", String.valueOf(resumable));
    flags.stored().forEach((key, value) -> entries.put(FLAG + key, value));
    options.forEach((key, value) -> entries.put(OPTION + key, value));
    return entries;
  }
}
