package io.maxcompute.connector.common.write.route;

/** What a write does with the rows that are already there. */
public enum WriteMode {
  APPEND,
  /** Replaces everything that has the fixed partition values: without any, the whole table. */
  OVERWRITE,
  /** Replaces only the partitions that get rows. */
  OVERWRITE_DYNAMIC
}
