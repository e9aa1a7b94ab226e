package io.maxcompute.connector.cli.history;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One transfer's folder: its description, its log, and what is needed to finish it. */
public final class Session implements AutoCloseable {
  /** The words that odpscmd uses. They are stored. */
  public enum Status {
    RUNNING,
    RESUME,
    SUCCESS,
    /** A success with discarded records. */
    BAD,
    FAILED;

    public boolean isComplete() {
      return this == SUCCESS || this == BAD;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static final String DESCRIPTION = "session.properties";
  private static final String VERSION = "1";
  private static final String BAD = "bad_";

  private final Path folder;
  private final Properties description = new Properties();
  private @Nullable FileChannel lock;

  private Session(Path folder) {
    this.folder = folder;
  }

  static Session create(Path folder, Map<String, String> entries) throws IOException {
    Session session = new Session(folder);
    session.tryLock();
    session.description.putAll(entries);
    session.set(
        Map.of(
            "version",
            VERSION,
            "created",
            Instant.now().toString(),
            "status",
            Status.RUNNING.toString()));
    return session;
  }

  static Session load(Path folder) throws IOException {
    Session session = new Session(folder);
    session.reload();
    return session;
  }

  public String id() {
    return folder.getFileName().toString();
  }

  /** Keeps other processes from running this session, until it is closed. */
  public void claim() throws IOException {
    if (!tryLock()) {
      throw new MaxComputeException(
          "Session " + id() + " is still running in another process. Wait for it, or stop it.");
    }
    reload();
  }

  /**
   * A killed run could not record its failure, so a running session without a lock counts as
   * failed.
   */
  public Status status() throws IOException {
    Status stored = Status.valueOf(get("status").toUpperCase(Locale.ROOT));
    return (stored == Status.RUNNING || stored == Status.RESUME) && !isRunning()
        ? Status.FAILED
        : stored;
  }

  public void setStatus(Status status) throws IOException {
    set(Map.of("status", status.toString()));
  }

  public Optional<String> find(String key) {
    return Optional.ofNullable(description.getProperty(key));
  }

  public String get(String key) {
    return find(key).orElseThrow(() -> damaged("it has no '" + key + "'"));
  }

  /** The entries under a prefix, without it. */
  public Map<String, String> entries(String prefix) {
    Map<String, String> entries = new TreeMap<>();
    description.stringPropertyNames().stream()
        .filter(key -> key.startsWith(prefix))
        .forEach(key -> entries.put(key.substring(prefix.length()), get(key)));
    return entries;
  }

  /** Stores entries so that they survive even a loss of power. */
  public synchronized void set(Map<String, String> entries) throws IOException {
    description.putAll(entries);
    description.setProperty("updated", Instant.now().toString());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    description.store(bytes, null);
    write(DESCRIPTION, bytes.toByteArray());
  }

  public Optional<byte[]> read(String name) throws IOException {
    return Files.exists(folder.resolve(name))
        ? Optional.of(Files.readAllBytes(folder.resolve(name)))
        : Optional.empty();
  }

  /** Replaces a file in one step, so that a crash leaves the old or the new. */
  public void write(String name, byte[] bytes) throws IOException {
    Path fresh = folder.resolve("new_" + name);
    try (FileOutputStream out = new FileOutputStream(fresh.toFile())) {
      out.write(bytes);
      out.getFD().sync();
    }
    Files.move(fresh, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    syncFolder(folder);
  }

  /** A new name survives a loss of power only once its folder is synced. Windows cannot do that. */
  static void syncFolder(Path folder) throws IOException {
    if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      try (FileChannel channel = FileChannel.open(folder)) {
        channel.force(true);
      }
    }
  }

  /** The names of the files with this prefix. */
  public List<String> names(String prefix) throws IOException {
    return files(prefix).stream().map(file -> String.valueOf(file.getFileName())).toList();
  }

  /** Removes the files with this prefix. */
  public void delete(String prefix) throws IOException {
    for (Path file : files(prefix)) {
      Files.delete(file);
    }
  }

  public Path log() {
    return folder.resolve("log.txt");
  }

  /** Holds the records discarded from one block. */
  public Path badFile(int block) {
    return folder.resolve(BAD + block);
  }

  /** In the order of their blocks. */
  public List<Path> badFiles() throws IOException {
    return files(BAD).stream()
        .sorted(
            Comparator.comparingInt((Path file) -> file.toString().length())
                .thenComparing(Comparator.naturalOrder()))
        .toList();
  }

  public void deleteBadFiles() throws IOException {
    delete(BAD);
  }

  @Override
  public void close() throws IOException {
    if (lock != null) {
      lock.close();
      lock = null;
    }
  }

  public Instant created() {
    return Instant.parse(get("created"));
  }

  public Instant updated() {
    return Instant.parse(get("updated"));
  }

  boolean isRunning() throws IOException {
    if (lock != null || !tryLock()) {
      return true;
    }
    close();
    return false;
  }

  void remove() throws IOException {
    delete("");
    Files.delete(folder);
  }

  private void reload() throws IOException {
    try (InputStream in = Files.newInputStream(folder.resolve(DESCRIPTION))) {
      description.load(in);
      if (!get("version").equals(VERSION)) {
        throw new MaxComputeException(
            "Cannot read session %s: it has format version %s and this release reads %s. Use the release that stored it, or a later one."
                .formatted(id(), get("version"), VERSION));
      }
      created();
      updated();
    } catch (IllegalArgumentException | DateTimeException e) {
      throw damaged(e.toString());
    }
  }

  private boolean tryLock() throws IOException {
    FileChannel channel =
        FileChannel.open(
            folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      lock = channel.tryLock() == null ? null : channel;
    } catch (OverlappingFileLockException heldHere) {
      lock = null;
    }
    if (lock == null) {
      channel.close();
    }
    return lock != null;
  }

  private List<Path> files(String prefix) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.getFileName().toString().startsWith(prefix)).toList();
    }
  }

  private MaxComputeException damaged(String reason) {
    return new MaxComputeException(
        "Cannot read session %s: its description is damaged (%s). Remove %s."
            .formatted(id(), reason, folder));
  }
}
