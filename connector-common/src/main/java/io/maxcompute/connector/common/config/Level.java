package io.maxcompute.connector.common.config;

/**
 * Where a value was given. That decides what happens to it in an operation that it does not apply
 * to.
 */
enum Level {
  /** Given for one read or write. An option that does not apply is refused. */
  STATEMENT,
  /**
   * Given in a table's definition, which serves both reads and writes. A write ignores the options
   * for reads, and a read those for writes. Any other option that does not apply is refused.
   */
  TABLE,
  /**
   * Given for a catalog or a session, or in the config file or the environment. An option that does
   * not apply is ignored.
   */
  DEFAULT
}
