package io.maxcompute.connector.common.config;

/**
 * Where a value was given. That decides what happens to it in an operation that it does not apply
 * to.
 */
enum Level {
  /** For one read or write. It is refused. */
  STATEMENT,
  /**
   * In a table's definition, which serves reads, lookups and writes. It is refused only where it is
   * of the same side.
   */
  TABLE,
  /** For a catalog or a session, or in the config file or the environment. It is left out. */
  DEFAULT
}
