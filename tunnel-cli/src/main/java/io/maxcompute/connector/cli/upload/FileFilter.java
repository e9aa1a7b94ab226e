package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.Flags;

/** Decides by name which of a folder's entries are data. */
record FileFilter(String prefix, String suffix) {
  static FileFilter of(Flags flags) {
    return new FileFilter(
        flags.find(Flag.FILE_PREFIX).map(text -> text + "_").orElse(""),
        flags
            .find(Flag.FILE_EXTENSION)
            .map(text -> text.startsWith(".") ? text : "." + text)
            .orElse(""));
  }

  /** A hidden file is data only if the user's prefix asks for it. */
  boolean takesFile(String name) {
    return name.startsWith(prefix)
        && name.endsWith(suffix)
        && !(prefix.isEmpty() && isHidden(name));
  }

  /** A partition's folder is not hidden, even if its key starts with an underscore. */
  boolean takesFolder(String name) {
    return !isHidden(name) || (name.startsWith("_") && name.contains("="));
  }

  private static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".");
  }
}
