package io.maxcompute.connector.cli.history;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The sessions under one folder. */
public final class History {
  private static final Pattern ID = Pattern.compile("\\d{14}[0-9a-f]{8}");
  private static final DateTimeFormatter ID_TIME =
      DateTimeFormatter.ofPattern("yyyyMMddHHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Path sessions;
  private final Consumer<String> notices;

  public History(Path root, Consumer<String> notices) {
    sessions = root.resolve("sessions");
    this.notices = notices;
  }

  /** A new session, which this process holds until it closes it. */
  public Session create(Map<String, String> description) {
    Path folder =
        sessions.resolve(
            ID_TIME.format(Instant.now())
                + "%08x".formatted(ThreadLocalRandom.current().nextInt()));
    try {
      Files.createDirectories(sessions);
      // Discarded records and the log show the user's data.
      if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createDirectory(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      } else {
        Files.createDirectory(folder);
      }
      Session.syncFolder(sessions);
      return Session.create(folder, description);
    } catch (IOException e) {
      throw new MaxComputeException(
          "Cannot keep history in " + sessions + ": " + e + ". Name a writable folder with -sd.",
          e);
    }
  }

  /** The session of this id, or the latest. */
  public Session find(Optional<String> id) throws IOException {
    if (id.isEmpty()) {
      return newestFirst().stream().findFirst().orElseThrow(() -> missing("no session"));
    }
    if (!ID.matcher(id.get()).matches() || !isSession(sessions.resolve(id.get()))) {
      throw missing("no session '" + id.get() + "'");
    }
    return Session.load(sessions.resolve(id.get()));
  }

  /** Leaves out, with a notice, those that this release cannot read. */
  public List<Session> newestFirst() throws IOException {
    return newestFirst(notices);
  }

  /** Tells {@code unreadable} why each session that it leaves out cannot be read. */
  public List<Session> newestFirst(Consumer<String> unreadable) throws IOException {
    List<Session> found = new ArrayList<>();
    if (Files.isDirectory(sessions)) {
      try (Stream<Path> folders = Files.list(sessions)) {
        for (Path folder : folders.filter(History::isSession).toList()) {
          try {
            found.add(Session.load(folder));
          } catch (MaxComputeException | IOException e) {
            unreadable.accept(
                e instanceof IOException
                    ? "Cannot read a session: " + e
                    : String.valueOf(e.getMessage()));
          }
        }
      }
    }
    found.sort(Comparator.comparing(Session::created).reversed());
    return found;
  }

  /** Removes the sessions that have not changed for this long, and returns their ids. */
  public List<String> purge(Duration age) throws IOException {
    List<String> removed = new ArrayList<>();
    for (Session session : newestFirst()) {
      if (Duration.between(session.updated(), Instant.now()).compareTo(age) >= 0
          && !session.isRunning()) {
        session.remove();
        removed.add(session.id());
      }
    }
    return removed;
  }

  private static boolean isSession(Path folder) {
    return ID.matcher(folder.getFileName().toString()).matches()
        && Files.exists(folder.resolve(Session.DESCRIPTION));
  }

  public MaxComputeException missing(String what) {
    return new MaxComputeException(
        "There is %s in %s. 'tunnel show history' lists them; give -sd if the transfer had one."
            .formatted(what, sessions));
  }
}
