package io.maxcompute.connector.emulator.wire;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Undoes {@link ChunkedOutput}, handing out only bytes whose checksum has been seen. */
final class ChunkedInput {
  private static final int MAX_CHUNK_BYTES = 64 << 20;

  private final InputStream in;
  private final byte[] chunk;
  private final CRC32C whole = new CRC32C();
  private int position;
  private int limit;
  private boolean last;

  ChunkedInput(InputStream in) throws IOException {
    this.in = in;
    byte[] header = in.readNBytes(4);
    int size = header.length == 4 ? ByteBuffer.wrap(header).getInt() : 0;
    if (size <= 0 || size > MAX_CHUNK_BYTES) {
      throw new IOException("no valid chunk size; send an empty block in the record format");
    }
    this.chunk = new byte[size + 4];
  }

  boolean atEnd() throws IOException {
    while (position == limit && !last) {
      nextChunk();
    }
    return position == limit;
  }

  byte[] read(int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      if (atEnd()) {
        throw new EOFException("the stream ends inside a message");
      }
      int count = Math.min(length - done, limit - position);
      System.arraycopy(chunk, position, bytes, done, count);
      position += count;
      done += count;
    }
    return bytes;
  }

  private void nextChunk() throws IOException {
    int size = in.readNBytes(chunk, 0, chunk.length);
    if (size < 4) {
      throw new EOFException("the stream ends before its checksum");
    }
    position = 0;
    limit = size - 4;
    last = size < chunk.length;
    whole.update(chunk, 0, limit);
    CRC32C expected = whole;
    if (!last) {
      expected = new CRC32C();
      expected.update(chunk, 0, limit);
    }
    if ((int) expected.getValue() != ByteBuffer.wrap(chunk).getInt(limit)) {
      throw Format.corrupted("chunk checksum");
    }
  }
}
