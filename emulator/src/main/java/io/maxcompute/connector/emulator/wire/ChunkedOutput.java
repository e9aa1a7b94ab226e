package io.maxcompute.connector.emulator.wire;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Tunnel's framing of Arrow: a checksum after each chunk, and one of everything at the end. */
final class ChunkedOutput extends OutputStream {
  private static final int CHUNK_BYTES = 1 << 16;

  private final OutputStream out;
  private final CRC32C chunk = new CRC32C();
  private final CRC32C whole = new CRC32C();
  private int filled;

  ChunkedOutput(OutputStream out) throws IOException {
    this.out = out;
    writeInt(CHUNK_BYTES);
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    whole.update(bytes, offset, length);
    while (length > 0) {
      int count = Math.min(length, CHUNK_BYTES - filled);
      out.write(bytes, offset, count);
      chunk.update(bytes, offset, count);
      filled += count;
      offset += count;
      length -= count;
      if (filled == CHUNK_BYTES) {
        writeInt((int) chunk.getValue());
        chunk.reset();
        filled = 0;
      }
    }
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    writeInt((int) whole.getValue());
    out.close();
  }

  private void writeInt(int value) throws IOException {
    out.write(ByteBuffer.allocate(4).putInt(value).array());
  }
}
