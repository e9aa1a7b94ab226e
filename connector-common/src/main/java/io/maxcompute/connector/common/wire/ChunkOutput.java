package io.maxcompute.connector.common.wire;

import java.io.IOException;
import java.util.zip.CRC32C;

/** Adds the framing that {@link ChunkInput} removes. */
final class ChunkOutput {
  private static final int CHUNK_SIZE = 65_536;

  private final BlockOutput out;
  private final CRC32C crc = new CRC32C();
  private final PayloadChecksum payloadCrc = new PayloadChecksum();
  private boolean started;
  private int filled;

  ChunkOutput(BlockOutput out) {
    this.out = out;
  }

  void write(byte[] bytes, int offset, int length) throws IOException {
    start();
    for (int done = 0; done < length; ) {
      int piece = Math.min(length - done, CHUNK_SIZE - filled);
      crc.update(bytes, offset + done, piece);
      out.write(bytes, offset + done, piece);
      done += piece;
      filled += piece;
      if (filled == CHUNK_SIZE) {
        writeBigEndian(endChunk());
      }
    }
  }

  void finish() throws IOException {
    start();
    endChunk();
    writeBigEndian(payloadCrc.value());
  }

  private void start() throws IOException {
    if (!started) {
      writeBigEndian(CHUNK_SIZE);
      started = true;
    }
  }

  private int endChunk() {
    int chunkCrc = (int) crc.getValue();
    payloadCrc.append(chunkCrc, filled);
    crc.reset();
    filled = 0;
    return chunkCrc;
  }

  private void writeBigEndian(int value) throws IOException {
    out.writeInt(Integer.reverseBytes(value));
  }
}
