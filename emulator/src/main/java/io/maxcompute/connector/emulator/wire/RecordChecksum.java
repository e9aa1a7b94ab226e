package io.maxcompute.connector.emulator.wire;

import io.maxcompute.connector.emulator.data.Bytes;
import java.util.zip.CRC32C;

/** The checksum of each row, and the one over all of those. */
final class RecordChecksum {
  /** What the current row's checksum covers; summing it in one call is much the fastest. */
  final Bytes covered = new Bytes();

  private final CRC32C row = new CRC32C();
  private final CRC32C stream = new CRC32C();

  int ofCovered() {
    row.reset();
    row.update(covered.array(), 0, covered.size());
    return (int) row.getValue();
  }

  int endRow() {
    int checksum = ofCovered();
    covered.clear();
    covered.addInt(checksum);
    stream.update(covered.array(), 0, 4);
    covered.clear();
    return checksum;
  }

  int ofStream() {
    return (int) stream.getValue();
  }
}
