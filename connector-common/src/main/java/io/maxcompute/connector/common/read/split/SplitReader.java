package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.batch.Batch;

/**
 * Yields the rows of a split once each and in order, or fails. One thread uses it, for one split
 * after another.
 */
public interface SplitReader extends AutoCloseable {
  /** Starts a split, and abandons any earlier one. Sends nothing yet. */
  void open(ReadSplit split);

  /** Refills the batch, which must have this reader's columns. False at the split's end. */
  boolean next(Batch into);

  @Override
  void close();
}
