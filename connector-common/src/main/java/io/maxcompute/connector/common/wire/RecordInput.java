package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;

/** Buffered reads of protobuf primitives. */
final class RecordInput {
  static final int BUFFER_SIZE = 64 << 10;

  final byte[] buffer;
  private final InputStream in;
  private int position;
  private int limit;

  RecordInput(InputStream in, byte[] buffer) {
    this.in = in;
    this.buffer = buffer;
  }

  long readVarint() throws IOException {
    if (limit - position >= 8) {
      long word = Bytes.getLong(buffer, position);
      if ((word & 0x80) == 0) {
        position++;
        return word & 0x7F;
      }
      long lastBytes = ~word & 0x8080_8080_8080_8080L;
      if (lastBytes != 0) {
        position += (Long.numberOfTrailingZeros(lastBytes) + 1) >> 3;
        // Drops the bytes after the last one, then closes the gaps between the 7-bit groups.
        word &= lastBytes ^ (lastBytes - 1);
        word = word & 0x007F_007F_007F_007FL | (word & 0x7F00_7F00_7F00_7F00L) >>> 1;
        word = word & 0x0000_3FFF_0000_3FFFL | (word & 0x3FFF_0000_3FFF_0000L) >>> 2;
        return word & 0x0FFF_FFFFL | (word & 0x0FFF_FFFF_0000_0000L) >>> 4;
      }
    }
    return readVarintByBytes();
  }

  private long readVarintByBytes() throws IOException {
    long value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      byte next = buffer[take(1)];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new CorruptStreamException("a number has no end");
  }

  long readSigned() throws IOException {
    long zigzag = readVarint();
    return zigzag >>> 1 ^ -(zigzag & 1);
  }

  boolean readFlag() throws IOException {
    int flag = buffer[take(1)];
    CorruptStreamException.require((flag & ~1) == 0, "a flag is neither true nor false");
    return flag == 1;
  }

  /** Consumes {@code count} bytes, at most the buffer's size, and returns where they lie in it. */
  int take(int count) throws IOException {
    if (limit - position < count && !fill(count)) {
      throw CorruptStreamException.truncated();
    }
    int at = position;
    position = at + count;
    return at;
  }

  boolean atEnd() throws IOException {
    return position == limit && !fill(1);
  }

  private boolean fill(int count) throws IOException {
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    limit -= position;
    position = 0;
    while (limit < count) {
      int read = in.read(buffer, limit, buffer.length - limit);
      if (read < 0) {
        return false;
      }
      limit += read;
    }
    return true;
  }

  void close() throws IOException {
    in.close();
  }
}
