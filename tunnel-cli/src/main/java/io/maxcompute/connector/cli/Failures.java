package io.maxcompute.connector.cli;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Puts any failure into words for the user. */
final class Failures {
  private Failures() {}

  static String describe(Throwable failure) {
    if (failure instanceof MaxComputeException) {
      return String.valueOf(failure.getMessage());
    }
    if (failure instanceof NoSuchFileException missing) {
      return "There is no file or folder " + missing.getFile() + ".";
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
