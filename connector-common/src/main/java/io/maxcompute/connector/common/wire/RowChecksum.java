package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.util.zip.CRC32C;

/**
 * The record format's CRC of each row, and its final CRC over all the rows' CRCs. A row's values
 * are gathered and summed in one call, because a call costs more than a value's few bytes do.
 */
final class RowChecksum {
  static final int SCRATCH_BYTES = 4096;
  private static final int MAX_GATHERED_BYTES = 256;

  private final CRC32C row = new CRC32C();
  private final CRC32C stream = new CRC32C();
  private final byte[] gathered;
  private int length;

  /** The scratch array is free for other use between rows. */
  RowChecksum(byte[] scratch) {
    this.gathered = scratch;
  }

  void addByte(int value) {
    gathered[reserve(1)] = (byte) value;
  }

  void addInt(int value) {
    Bytes.putInt(gathered, reserve(4), value);
  }

  void addLong(long value) {
    Bytes.putLong(gathered, reserve(8), value);
  }

  void addBytes(byte[] bytes, int offset, int count) {
    if (count <= MAX_GATHERED_BYTES) {
      System.arraycopy(bytes, offset, gathered, reserve(count), count);
    } else {
      flush();
      row.update(bytes, offset, count);
    }
  }

  /** Returns the row's CRC and starts the next row. */
  int endRow() {
    flush();
    int crc = (int) row.getValue();
    row.reset();
    Bytes.putInt(gathered, 0, crc);
    stream.update(gathered, 0, 4);
    return crc;
  }

  int ofAllRows() {
    return (int) stream.getValue();
  }

  private int reserve(int count) {
    if (length > SCRATCH_BYTES - count) {
      flush();
    }
    int at = length;
    length = at + count;
    return at;
  }

  private void flush() {
    row.update(gathered, 0, length);
    length = 0;
  }
}
