package io.maxcompute.connector.cli.format;

/** Takes what the user should know about how a file is read. */
public interface Notices {
  /** Only {@code place} may name the file and line, because notices with equal text are merged. */
  void add(String place, String text);
}
