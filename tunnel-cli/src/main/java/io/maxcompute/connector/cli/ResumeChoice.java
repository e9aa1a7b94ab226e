package io.maxcompute.connector.cli;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.history.History;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Chooses the session for a {@code resume} that names none. */
final class ResumeChoice {
  /** What two sessions share when one repeats the other. Other flags may differ. */
  private record Work(
      boolean loads, Path path, String table, Optional<String> query, List<String> place) {
    static Work of(TransferSpec description) {
      return new Work(
          description.verb().loads(),
          Path.of(description.path()).normalize(),
          description.table(),
          description.flags().find(Flag.QUERY),
          Stream.concat(
                  Stream.of(Options.ENDPOINT, Options.PROJECT, Options.SCHEMA)
                      .map(option -> description.options().getOrDefault(option.key(), "")),
                  Stream.of(Flag.FILE_PREFIX, Flag.FILE_EXTENSION)
                      .map(flag -> description.flags().find(flag).orElse("")))
              .toList());
    }
  }

  private ResumeChoice() {}

  /** The one unfinished session, or the latest if all are finished. Several are refused. */
  static Session choose(History history, Consumer<String> notices) throws IOException {
    List<Session> sessions =
        history.newestFirst(
            problem -> {
              throw new MaxComputeException(
                  problem + " It may be unfinished, so until then name the session to resume.");
            });
    Map<Work, Session> completed = new HashMap<>();
    for (Session session : sessions) {
      TransferSpec description = TransferSpec.of(session);
      if (session.status().isComplete() && !onlyScans(description)) {
        completed.merge(
            Work.of(description),
            session,
            (one, other) -> one.updated().isAfter(other.updated()) ? one : other);
      }
    }
    List<Session> unfinished = new ArrayList<>();
    for (Session session : sessions) {
      TransferSpec description = TransferSpec.of(session);
      Session repeat = completed.get(Work.of(description));
      if (session.status().isComplete()) {
        continue;
      }
      if (repeat != null
          && description.resumable()
          && repeat.updated().isAfter(session.created())) {
        // Finishing it as well would load the same files twice.
        notices.accept(
            "Session %s is left alone, because session %s ran the same transfer to its end."
                .formatted(session.id(), repeat.id()));
      } else if (description.resumable() || unfinished.isEmpty()) {
        // A failed upload from a pipe cannot be resumed, so it counts only if it is the latest
        // failure.
        unfinished.add(session);
      }
    }
    if (unfinished.size() > 1) {
      throw several(unfinished);
    }
    if (!unfinished.isEmpty()) {
      return unfinished.get(0);
    }
    for (Session session : sessions) {
      if (session.status().isComplete()) {
        return session;
      }
    }
    throw history.missing("no session");
  }

  private static boolean onlyScans(TransferSpec description) {
    return description
        .flags()
        .find(Flag.SCAN)
        .filter(scan -> scan.strip().equalsIgnoreCase("only"))
        .isPresent();
  }

  private static MaxComputeException several(List<Session> unfinished) throws IOException {
    StringBuilder message =
        new StringBuilder(
            "%d transfers are unfinished. Name one, as in 'tunnel resume %s':"
                .formatted(unfinished.size(), unfinished.get(0).id()));
    for (Session session : unfinished) {
      message.append('\n').append(HistoryCommands.entry(session));
    }
    return new MaxComputeException(message.toString());
  }
}
