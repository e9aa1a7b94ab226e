package io.maxcompute.connector.common.read.transport;

/**
 * Cuts a split into rounds of equal slices, one for each stream, so that the streams finish
 * together and none is left to fetch the end alone.
 */
final class SliceSizes {
  /** The part of its buffer that a slice aims to fill, since the next rows may be wider. */
  private static final double TARGET_FILL = 0.85;

  /** Below this, another request costs more than it gains. */
  private static final long SMALLEST_BYTES = 1 << 20;

  private int streams = 1;
  private long bufferBytes;
  private double wireBytesPerRow;
  private long sliceRows;
  private long roundStart;
  private long roundEnd;

  /** Uses fewer streams than wanted if their buffers would be too small. */
  void fit(int wantedStreams, long memoryBytes) {

    int fitting = (int) Math.max(1, Math.min(wantedStreams, memoryBytes / SMALLEST_BYTES));
    if (fitting != streams || memoryBytes / fitting != bufferBytes) {
      streams = fitting;
      bufferBytes = memoryBytes / fitting;
      roundEnd = 0;
    }
  }

  int streams() {
    return streams;
  }

  long bufferBytes() {
    return bufferBytes;
  }

  void restart(double estimatedBytesPerRow) {
    wireBytesPerRow = estimatedBytesPerRow;
    roundEnd = 0;
  }

  void measured(double bytesPerRow) {
    wireBytesPerRow = bytesPerRow;
  }

  /** Where the slice from {@code start} ends, in a split that ends at {@code last}. */
  long end(long start, long last) {
    if (streams == 1) {
      return last;
    }
    if (start < roundStart || start >= roundEnd) {
      long rounds = divideUp(last - start, streams * rowsIn(TARGET_FILL * bufferBytes));
      sliceRows =
          Math.max(
              divideUp(last - start, streams * rounds),
              rowsIn(Math.min(SMALLEST_BYTES, TARGET_FILL * bufferBytes)));
      roundStart = start;
      roundEnd = start + streams * sliceRows;
    }
    return Math.min(last, start + sliceRows);
  }

  private long rowsIn(double bytes) {
    return Math.max(1, (long) (bytes / Math.max(wireBytesPerRow, 0.01)));
  }

  private static long divideUp(long dividend, long divisor) {
    return (dividend - 1) / divisor + 1;
  }
}
