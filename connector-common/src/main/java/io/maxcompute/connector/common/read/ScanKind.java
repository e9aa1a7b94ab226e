package io.maxcompute.connector.common.read;

/** What an engine does with a scan's splits, which decides how the scan may save sessions. */
public enum ScanKind {
  /** It needs each partition's own rows and their count, as a stream or a lookup does. */
  BY_PARTITION(false, false),

  /** It reads every row, and needs their count first. */
  COUNTED(true, false),

  /** It reads every row, and opens the splits that are not open yet. */
  BATCH(true, true),

  /**
   * As {@link #BATCH}, but under a LIMIT that the engine has not passed on, so it may stop early.
   */
  BATCH_UNDER_LIMIT(false, true);

  final boolean mayTakeShortCut;
  final boolean opensSplits;

  ScanKind(boolean mayTakeShortCut, boolean opensSplits) {
    this.mayTakeShortCut = mayTakeShortCut;
    this.opensSplits = opensSplits;
  }
}
