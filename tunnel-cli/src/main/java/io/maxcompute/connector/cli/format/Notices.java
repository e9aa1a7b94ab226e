package io.maxcompute.connector.cli.format;

/** Takes what the user should know about how a file is read. */
public interface Notices {
  /**
   * {@code text} names no file or line that {@code place} does, so that like notices can be merged.
   */
  void add(String place, String text);
}
