package io.maxcompute.connector.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * What a process gives the command.
 *
 * @param terminal whether a person watches standard error
 * @param cancelled true once the user has asked it to stop
 */
public record Host(
    InputStream in,
    OutputStream out,
    PrintStream err,
    Path workingDirectory,
    Map<String, String> environment,
    boolean terminal,
    BooleanSupplier cancelled) {
  /** Stands for standard input or output. */
  public static final String STANDARD_STREAM = "-";

  /** Ends the name of a download's file until all of it is there. */
  public static final String PARTIAL_SUFFIX = ".tunnel-part";

  public Path home() {
    return Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
  }

  /** An absolute path, with a leading ~ expanded. */
  public Path path(String text) {
    try {
      return workingDirectory.resolve(
          text.equals("~") || text.startsWith("~/") ? home() + text.substring(1) : text);
    } catch (InvalidPathException e) {
      throw new MaxComputeException(
          "Cannot use the path %s: %s. Names outside ASCII need a UTF-8 locale, such as LC_ALL=C.UTF-8."
              .formatted(text, e.getReason()),
          e);
    }
  }

  /** For spools, which are unlinked as soon as they are open. */
  public Path temporaryDirectory() {
    return Path.of(environment.getOrDefault("TMPDIR", System.getProperty("java.io.tmpdir")));
  }

  public void println(String line) throws IOException {
    out.write((line + System.lineSeparator()).getBytes(UTF_8));
  }

  /** Whether the path is a pipe or a device. */
  public static boolean isSpecialFile(Path path) {
    return Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path);
  }
}
