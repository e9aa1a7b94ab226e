package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Reads data of a declared length, allocating only in step with the bytes that really arrive. */
final class SizedReads {
  private static final int FIRST_STEP = 256 << 10;

  private SizedReads() {}

  /** Fills the start of {@code buffer}, or of the longer array that is returned instead. */
  static byte[] exactly(InputStream in, byte[] buffer, int length) throws IOException {
    byte[] into = buffer;
    int filled = 0;
    while (filled < length) {
      into = roomAfter(into, filled, length);
      int wanted = Math.min(length, into.length) - filled;
      if (in.readNBytes(into, filled, wanted) < wanted) {
        throw CorruptStreamException.truncated();
      }
      filled += wanted;
    }
    return into;
  }

  /** An array with the first {@code filled} bytes and room for some more of {@code length}. */
  static byte[] roomAfter(byte[] buffer, int filled, int length) {
    if (filled < buffer.length) {
      return buffer;
    }
    // The final size has some spare room, because the next block is often slightly longer. Each
    // earlier size is a quarter of the next, which keeps the copying small.
    long size = Math.min(length + (long) (length >> 4), Bytes.MAX_LENGTH);
    while (size > FIRST_STEP && size > 8L * filled) {
      size /= 4;
    }
    return Arrays.copyOf(buffer, (int) size);
  }
}
