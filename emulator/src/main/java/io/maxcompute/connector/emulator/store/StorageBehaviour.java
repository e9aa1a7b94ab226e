package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.annotation.PublicApi;

/** Switches for the Storage API, of whose refusals and order of rows little is known. */
@PublicApi
public final class StorageBehaviour {
  /** How the Storage API says that it cannot be used. No source gives the service's own codes. */
  public enum Refusal {
    NONE,
    /** 404 {@code QuotaNotExist}, from the routing call on. */
    UNKNOWN_QUOTA,
    /** 403 {@code NoPermission}. */
    SWITCHED_OFF,
    /** 400 {@code InvalidProjectTable}, since an old deployment takes the path for a table's. */
    OLD_DEPLOYMENT,
    /** 501, with a page that is not JSON. */
    GATEWAY_PAGE,
    /** Sessions go from {@code INIT} to {@code CRITICAL}. */
    FAILED_SESSIONS
  }

  private volatile Refusal refusal = Refusal.NONE;
  private volatile int blockRows = 10_000;
  private volatile int blocksPerSplit = Integer.MAX_VALUE;
  private volatile boolean swappedSplitModes;
  private volatile boolean reordersSplits;

  public StorageBehaviour refusal(Refusal answer) {
    refusal = answer;
    return this;
  }

  public Refusal refusal() {
    return refusal;
  }

  /** The rows that a filter keeps or skips together. */
  public StorageBehaviour blockRows(int rows) {
    blockRows = rows;
    return this;
  }

  public int blockRows() {
    return blockRows;
  }

  /** Ends a split after this many blocks, even below the size that was asked for. */
  public StorageBehaviour blocksPerSplit(int blocks) {
    blocksPerSplit = blocks;
    return this;
  }

  public int blocksPerSplit() {
    return blocksPerSplit;
  }

  /**
   * A transactional table is split only by size if it has a key, and otherwise only by rows. This
   * swaps the two.
   */
  public StorageBehaviour swappedSplitModes(boolean swapped) {
    swappedSplitModes = swapped;
    return this;
  }

  public boolean swappedSplitModes() {
    return swappedSplitModes;
  }

  /** Gives a split's blocks in reverse whenever it is read again. */
  public StorageBehaviour reordersSplits(boolean reorders) {
    reordersSplits = reorders;
    return this;
  }

  public boolean reordersSplits() {
    return reordersSplits;
  }
}
