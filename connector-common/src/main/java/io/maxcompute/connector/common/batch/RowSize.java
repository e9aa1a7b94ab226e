package io.maxcompute.connector.common.batch;

/** The running size of a builder's rows, shared by its writers. */
final class RowSize {
  static final long MAX_ROW_BYTES = 200L << 20;

  private long complete;
  private long current;

  /** Returns false if the current row has outgrown the service's limit. */
  boolean add(long bytes) {
    current += bytes;
    return current <= MAX_ROW_BYTES;
  }

  void endRow(int fixedBytes) {
    complete += current + fixedBytes;
    current = 0;
  }

  void discardRow() {
    current = 0;
  }

  void reset() {
    complete = 0;
    current = 0;
  }

  long completeBytes() {
    return complete;
  }
}
