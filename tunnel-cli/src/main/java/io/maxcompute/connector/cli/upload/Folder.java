package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.common.MaxComputeException;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds a folder's data files. Every other file under it is named in a notice or refused. */
final class Folder extends SimpleFileVisitor<Path> {
  private static final int NAMES_SHOWN = 20;

  /** Hive's folders for the parts of a UNION, and those of Flink's file sink for each hour. */
  private static final Pattern ENGINE_FOLDER =
      Pattern.compile("HIVE_UNION_SUBDIR_\\d+|\\d{4}-\\d\\d-\\d\\d--\\d\\d");

  private final Path root;
  private final FileFilter filter;
  private final List<Path> data = new ArrayList<>();
  private final Set<Path> passedOver = new TreeSet<>();
  private final Set<Path> subfoldersWithData = new TreeSet<>();

  /** Hadoop writes a .crc file beside each file, so these are counted and not listed. */
  private int checksumFiles;

  private Folder(Path root, FileFilter filter) {
    this.root = root;
    this.filter = filter;
  }

  /** The files to load, in name order. There is at least one. */
  static List<Path> dataFiles(Path root, FileFilter filter, Consumer<String> notices)
      throws IOException {
    Folder folder = new Folder(root, filter);
    Files.walkFileTree(root, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, folder);
    if (!folder.subfoldersWithData.isEmpty()) {
      throw folder.refuse(
          "its subfolders %s hold data, but are not named key=value, so they may belong to another table. Upload each by itself, or move it away."
              .formatted(names(folder.subfoldersWithData)));
    }
    String passedOver =
        "Passed over %s: hidden names, which start with _ or a dot, are no data, and neither are files that --file-prefix or --file-extension leave out."
            .formatted(folder.describePassedOver());
    boolean passesOver = !folder.passedOver.isEmpty() || folder.checksumFiles > 0;
    if (folder.data.isEmpty()) {
      throw folder.refuse(
          "it holds no data file. "
              + (passesOver ? passedOver + " " : "")
              + "Check the path, or name a file itself.");
    }
    if (passesOver) {
      notices.accept(passedOver);
    }
    return folder.data.stream().sorted().toList();
  }

  @Override
  public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
    if (folder.equals(root) || filter.takesFolder(name(folder))) {
      return FileVisitResult.CONTINUE;
    }
    passedOver.add(root.relativize(folder));
    return FileVisitResult.SKIP_SUBTREE;
  }

  @Override
  public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
    Path relative = root.relativize(file);
    if (name(file).endsWith(Host.PARTIAL_SUFFIX)) {
      throw refuse(
          "%s belongs to an unfinished download. Finish that with 'tunnel resume', or remove the file."
              .formatted(relative));
    }
    Path other = firstOtherFolder(relative);
    if (!filter.takesFile(name(file)) && name(file).matches("\\..+\\.crc")) {
      checksumFiles++;
    } else if (!filter.takesFile(name(file))) {
      passedOver.add(relative);
    } else if (other != null) {
      subfoldersWithData.add(other);
    } else if (attributes.isRegularFile()) {
      data.add(file);
    } else if (attributes.isSymbolicLink()) {
      throw refuse("%s is a broken link. Mend it or remove it.".formatted(file));
    } else {
      throw refuse(
          "%s is not a regular file. Upload it by itself, or move it away.".formatted(file));
    }
    return FileVisitResult.CONTINUE;
  }

  @Override
  public FileVisitResult visitFileFailed(Path entry, IOException failure) {
    if (entry.equals(root) || filter.takesFolder(name(entry)) || filter.takesFile(name(entry))) {
      throw refuse(
          "%s cannot be listed (%s). Make it readable, or move it away.".formatted(entry, failure));
    }
    passedOver.add(root.relativize(entry));
    return FileVisitResult.CONTINUE;
  }

  /** The first folder above a file that no engine would have made for its table. */
  private static @Nullable Path firstOtherFolder(Path relative) {
    for (int i = 0; i < relative.getNameCount() - 1; i++) {
      String name = relative.getName(i).toString();
      if (!FolderValues.givesAValue(name) && !ENGINE_FOLDER.matcher(name).matches()) {
        return relative.subpath(0, i + 1);
      }
    }
    return null;
  }

  private String describePassedOver() {
    String checksums = checksumFiles + " .crc " + (checksumFiles == 1 ? "file" : "files");
    if (passedOver.isEmpty()) {
      return checksums;
    }
    return names(passedOver) + (checksumFiles == 0 ? "" : " and " + checksums);
  }

  private MaxComputeException refuse(String reason) {
    return new MaxComputeException("Cannot upload %s: %s".formatted(root, reason));
  }

  private static String name(Path entry) {
    return String.valueOf(entry.getFileName());
  }

  private static String names(Collection<Path> entries) {
    String more =
        entries.size() > NAMES_SHOWN ? " and " + (entries.size() - NAMES_SHOWN) + " more" : "";
    return entries.stream()
        .limit(NAMES_SHOWN)
        .map(Path::toString)
        .collect(Collectors.joining(", ", "[", "]" + more));
  }
}
