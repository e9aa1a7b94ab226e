package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.common.StoredForm;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The files of an upload, and what tells whether they have changed. */
final class Inputs {
  private static final int VERSION = 1;

  /**
   * A file, or standard input.
   *
   * @param size negative for what can be read only once, such as a pipe
   */
  record Input(@Nullable Path path, long size, long modified) {
    String name() {
      return path == null ? "standard input" : path.toString();
    }
  }

  /** A file's size and checksum, which history stores. */
  record Fingerprint(String path, long size, int checksum) {}

  private final @Nullable Path root;
  private final List<Input> files;

  private Inputs(@Nullable Path root, List<Input> files) {
    this.root = root;
    this.files = files;
  }

  static boolean canReread(@Nullable Path path) {
    return path != null && !Host.isSpecialFile(path);
  }

  /** A folder means its data files. The other files are reported to {@code notices}. */
  static Inputs list(@Nullable Path path, FileFilter filter, Consumer<String> notices)
      throws IOException {
    if (path == null || !canReread(path)) {
      return new Inputs(path, List.of(new Input(path, -1, 0)));
    }
    List<Input> files = new ArrayList<>();
    for (Path file :
        Files.isDirectory(path) ? Folder.dataFiles(path, filter, notices) : List.of(path)) {
      files.add(describe(file));
    }
    return new Inputs(path, files);
  }

  List<Input> files() {
    return files;
  }

  /** The names of the folders between the upload's path and one of its files. */
  List<String> folders(Input file) {
    List<String> names = new ArrayList<>();
    if (root != null && file.path() != null) {
      Path relative = root.relativize(file.path());
      for (int i = 0; i < relative.getNameCount() - 1; i++) {
        names.add(relative.getName(i).toString());
      }
    }
    return names;
  }

  boolean canReread() {
    return files.get(0).size() >= 0;
  }

  /** The bytes of text, or zero when gzip or a pipe hides that. */
  long textBytes() throws IOException {
    for (Input file : files) {
      if (file.path() == null || file.size() < 0) {
        return 0;
      }
      try (InputStream in = Files.newInputStream(file.path())) {
        if (TextSource.isGzip(in.readNBytes(3))) {
          return 0;
        }
      }
    }
    return storedBytes();
  }

  long storedBytes() {
    return files.stream().mapToLong(file -> Math.max(0, file.size())).sum();
  }

  /** Reads every file, because a copy changes a file's time and an edit may keep it. */
  List<Fingerprint> fingerprints(Run run) throws IOException {
    List<Fingerprint> fingerprints = new ArrayList<>();
    byte[] buffer = new byte[1 << 17];
    for (Input file : files) {
      CRC32C checksum = new CRC32C();
      try (InputStream in = Files.newInputStream(Objects.requireNonNull(file.path()))) {
        for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
          run.checkCancelled();
          checksum.update(buffer, 0, read);
        }
      }
      fingerprints.add(new Fingerprint(file.name(), file.size(), (int) checksum.getValue()));
    }
    return fingerprints;
  }

  /** Refuses files that were written to since they were listed. */
  void checkNotModified() throws IOException {
    for (Input file : files) {
      if (file.path() != null && file.size() >= 0 && !file.equals(describe(file.path()))) {
        throw new BadInputException(
            file.name() + " changed while it was read. Upload it again once it is complete.");
      }
    }
  }

  /** How the files differ from those of an earlier run, if they do. Empty files do not count. */
  static Optional<String> difference(List<Fingerprint> before, List<Fingerprint> now) {
    Set<Fingerprint> unchanged = new HashSet<>(before);
    unchanged.retainAll(new HashSet<>(now));
    return Stream.concat(now.stream(), before.stream())
        .filter(fingerprint -> fingerprint.size() > 0 && !unchanged.contains(fingerprint))
        .findFirst()
        .map(
            fingerprint ->
                fingerprint.path() + " was changed, added or left out since the upload began");
  }

  static byte[] toBytes(List<Fingerprint> fingerprints) {
    return StoredForm.toBytes(
        VERSION,
        fingerprints,
        (all, list) ->
            StoredForm.writeList(
                all,
                list,
                (fingerprint, out) -> {
                  out.writeUTF(fingerprint.path());
                  out.writeLong(fingerprint.size());
                  out.writeInt(fingerprint.checksum());
                }));
  }

  static List<Fingerprint> fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "an upload's files",
        VERSION,
        bytes,
        list ->
            StoredForm.readList(
                list, in -> new Fingerprint(in.readUTF(), in.readLong(), in.readInt())));
  }

  private static Input describe(Path file) throws IOException {
    return new Input(
        file, Files.size(file), Files.getLastModifiedTime(file).to(TimeUnit.NANOSECONDS));
  }
}
