package io.maxcompute.connector.cli;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.http.ServiceException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts any failure into words for the user. */
final class Failures {

  private static final Pattern NOT_TEXT =
      Pattern.compile("(?i).*\\.(xlsx?|ods|zip|jar|7z|bz2|xz|zst|tar|tgz|tar\\.gz|avro)");

  private Failures() {}

  /** A further line for bad input whose name says that it is not text; otherwise empty. */
  static String formatHint(String path) {
    Matcher name = NOT_TEXT.matcher(path);
    return name.matches()
        ? "\nOnly text and gzip are read. Unpack this ."
            + name.group(1)
            + " file, or save it as CSV."
        : "";
  }

  static String describe(Throwable failure) {
    if (failure instanceof ServiceException || failure instanceof OptionException) {
      String message = String.valueOf(failure.getMessage());
      return message + Account.flagsFor(message);
    }
    if (failure instanceof MaxComputeException) {
      return String.valueOf(failure.getMessage());
    }
    if (failure instanceof NoSuchFileException missing) {
      String hint =
          String.valueOf(missing.getFile()).matches(".*[*?].*")
              ? " Patterns are not expanded: give the folder, and choose its files with --file-prefix or --file-extension."
              : "";
      return "There is no file or folder %s.%s".formatted(missing.getFile(), hint);
    }
    if (failure instanceof AccessDeniedException denied) {
      return "Access to " + denied.getFile() + " is denied.";
    }
    if (failure instanceof FileAlreadyExistsException taken) {
      return "Cannot make the folder "
          + taken.getFile()
          + ": a file has that name. Choose another path.";
    }
    if (failure instanceof IOException) {
      return "Cannot read or write a local file: " + failure.getMessage() + ".";
    }
    if (failure instanceof OutOfMemoryError) {
      return "The heap is too small for these rows. Give fewer threads with -t, or a larger -Xmx in TUNNEL_JAVA_OPTS.";
    }
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return "An unexpected error, which is worth reporting: " + trace;
  }
}
