package io.maxcompute.connector.common.read;

/** What an engine does with a scan's splits, which decides how the scan may save sessions. */
public enum ScanKind {
  /** It needs each partition's own rows and their count, as a stream does. */
  BY_PARTITION,
  /**
   * As {@link #BY_PARTITION}, for a write that checks its work. That never uses the Storage API.
   */
  OF_A_WRITE,
  /**
   * As {@link #BY_PARTITION}, but it can also tell the partitions apart by the key columns of a
   * SELECT's result.
   */
  BY_PARTITION_OR_SELECT,
  /** It reads every row, and needs their count first. */
  COUNTED,
  /** It reads every row at each reload, and takes only splits that are open. */
  LOOKUP,
  /** It reads every row, and opens the splits that are not open yet. */
  BATCH,
  /**
   * As {@link #BATCH}, but under a LIMIT that the engine has not passed on, so it may stop early.
   */
  BATCH_UNDER_LIMIT;

  boolean mayTakeShortCut() {
    return this == BY_PARTITION_OR_SELECT || this == COUNTED || this == BATCH;
  }

  boolean opensSplits() {
    return this == BATCH || this == BATCH_UNDER_LIMIT;
  }

  boolean keepsPartitionsApart() {
    return this == BY_PARTITION || this == OF_A_WRITE || this == BY_PARTITION_OR_SELECT;
  }

  boolean needsCounts() {
    return keepsPartitionsApart() || this == COUNTED;
  }
}
