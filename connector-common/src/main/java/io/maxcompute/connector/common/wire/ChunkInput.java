package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32C;

/**
 * Removes the framing around an Arrow payload, and yields only bytes whose checksum has passed.
 * Each full chunk is followed by its CRC, and the last, shorter one by the whole payload's.
 */
final class ChunkInput extends InputStream {
  private static final int CRC_BYTES = 4;

  private final InputStream in;
  private final DecodeBuffers buffers;
  private final CRC32C crc = new CRC32C();
  private final PayloadChecksum payloadCrc = new PayloadChecksum();
  private int chunkSize;
  private int position;
  private int limit;
  private boolean ended;

  ChunkInput(InputStream in, DecodeBuffers buffers) {
    this.in = in;
    this.buffers = buffers;
  }

  boolean atEnd() throws IOException {
    while (position == limit && !ended) {
      if (chunkSize == 0) {
        readChunkSize();
      } else {
        readChunk();
      }
    }
    return position == limit;
  }

  @Override
  public int read() throws IOException {
    return atEnd() ? -1 : buffers.payload[position++] & 0xFF;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (position == limit && !ended && chunkSize > 0 && length >= chunkSize + CRC_BYTES) {
      // Most of a batch goes straight to its place; the next read overwrites the CRC.
      limit = position = 0;
      int read = verify(into, offset, in.readNBytes(into, offset, chunkSize + CRC_BYTES));
      return read == 0 ? -1 : read;
    }
    if (atEnd()) {
      return -1;
    }
    int taken = Math.min(length, limit - position);
    System.arraycopy(buffers.payload, position, into, offset, taken);
    position += taken;
    return taken;
  }

  private void readChunkSize() throws IOException {
    buffers.payload = SizedReads.exactly(in, buffers.payload, 4);
    chunkSize = bigEndian(buffers.payload, 0);
    // The vendor's writer sends an empty payload as its CRC alone.
    ended = chunkSize == 0 && in.read() < 0;
    require(ended || (chunkSize > 0 && chunkSize <= 1 << 30), "its chunk size is impossible");
  }

  private void readChunk() throws IOException {
    int framed = chunkSize + CRC_BYTES;
    int filled = 0;
    int wanted;
    do {
      buffers.payload = SizedReads.roomAfter(buffers.payload, filled, framed);
      wanted = Math.min(framed, buffers.payload.length);
      filled += in.readNBytes(buffers.payload, filled, wanted - filled);
    } while (filled == wanted && filled < framed);
    limit = verify(buffers.payload, 0, filled);
    position = 0;
  }

  /** Checks a chunk and the CRC at its end, and returns the length without the CRC. */
  private int verify(byte[] chunk, int offset, int framed) throws CorruptStreamException {
    int length = framed - CRC_BYTES;
    if (length < 0) {
      throw CorruptStreamException.truncated();
    }
    crc.reset();
    crc.update(chunk, offset, length);
    payloadCrc.append((int) crc.getValue(), length);
    int stated = bigEndian(chunk, offset + length);
    if (length == chunkSize) {
      require(stated == (int) crc.getValue(), "a chunk fails its checksum");
    } else {
      require(stated == payloadCrc.value(), "it ends early, or fails its final checksum");
      ended = true;
    }
    return length;
  }

  private static int bigEndian(byte[] bytes, int at) {
    return Integer.reverseBytes(Bytes.getInt(bytes, at));
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
