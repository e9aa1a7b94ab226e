package io.maxcompute.connector.cli.format;

/**
 * What the null marker means inside quotes. A download quotes it to make it text, but a program
 * that quotes every field may mean either.
 */
public enum QuotedMarker {
  TEXT,
  NULL,
  /** Text, except that a record which quotes every field without need is refused. */
  ASK,
  /** Text, except in such a record. odpscmd's CSV mode loads those with NULL. */
  NULL_IF_ALL_QUOTED
}
