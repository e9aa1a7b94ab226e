package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;

/**
 * A stream that decompresses block by block. It replaces the LZ4 and Snappy libraries' streams,
 * which trust the lengths that they read and report damaged data like a broken connection.
 */
abstract class BlockInput extends InputStream {
  final InputStream in;
  final DecodeBuffers buffers;
  private int position;
  private int limit;

  BlockInput(InputStream in, DecodeBuffers buffers) {
    this.in = in;
    this.buffers = buffers;
  }

  /** Fills {@code buffers.decompressed} and returns the length, or -1 at a clean end. */
  abstract int nextBlock() throws IOException;

  @Override
  public final int read() throws IOException {
    return fill() ? buffers.decompressed[position++] & 0xFF : -1;
  }

  @Override
  public final int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (!fill()) {
      return -1;
    }
    int taken = Math.min(length, limit - position);
    System.arraycopy(buffers.decompressed, position, into, offset, taken);
    position += taken;
    return taken;
  }

  private boolean fill() throws IOException {
    while (position == limit) {
      limit = nextBlock();
      position = 0;
    }
    return limit > 0;
  }

  /** Reads exactly {@code length} bytes into {@code buffers.compressed}, and returns that. */
  final byte[] readCompressed(int length) throws IOException {
    buffers.compressed = SizedReads.exactly(in, buffers.compressed, length);
    return buffers.compressed;
  }

  /** Reads a little-endian word as an unsigned number, or -1 if the input ends just before it. */
  final long readWordOrEnd() throws IOException {
    buffers.compressed = Bytes.ensure(buffers.compressed, 4);
    int read = in.readNBytes(buffers.compressed, 0, 4);
    if (read == 0) {
      return -1;
    }
    if (read < 4) {
      throw CorruptStreamException.truncated();
    }
    return Integer.toUnsignedLong(Bytes.getInt(buffers.compressed, 0));
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
