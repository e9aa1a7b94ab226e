package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.xerial.snappy.Snappy;

/**
 * Reads Snappy's framing format. That format has no end mark, so the row decoder has to notice a
 * stream that ends early.
 *
 * <p>The library's stream is about as fast (15 ms against 14 ms for 16 MB), but it allocates any
 * length that a chunk declares: a damaged stream of 23 bytes made it take 128 MB.
 */
final class SnappyInput extends BlockInput {
  private static final byte[] IDENTIFIER = "sNaPpY".getBytes(US_ASCII);
  private static final int COMPRESSED = 0;
  private static final int STORED = 1;
  private static final int FIRST_SKIPPABLE = 0x80;
  private static final int STREAM_START = 0xFF;
  private static final int MAX_BLOCK_SIZE = 65_536;

  private final CRC32C crc = new CRC32C();
  private boolean started;

  SnappyInput(InputStream in, DecodeBuffers buffers) {
    super(in, buffers);
  }

  @Override
  int nextBlock() throws IOException {
    long header = readWordOrEnd();
    if (header < 0) {
      return -1;
    }
    int type = (int) header & 0xFF;
    int size = (int) (header >> 8);
    require(started || type == STREAM_START, "it is not a Snappy stream");
    byte[] chunk = readCompressed(size);
    if (type == STREAM_START) {
      require(
          Arrays.equals(chunk, 0, size, IDENTIFIER, 0, IDENTIFIER.length),
          "it is not a Snappy stream");
      started = true;
    }
    if (type >= FIRST_SKIPPABLE) {
      return 0;
    }
    require((type == COMPRESSED || type == STORED) && size >= 4, "a Snappy chunk is malformed");
    buffers.decompressed = Bytes.ensure(buffers.decompressed, Math.max(size, MAX_BLOCK_SIZE));
    int length = size - 4;
    if (type == COMPRESSED) {
      length = decompress(chunk, length);
    } else {
      System.arraycopy(chunk, 4, buffers.decompressed, 0, length);
    }
    crc.reset();
    crc.update(buffers.decompressed, 0, length);
    int masked = Integer.rotateRight((int) crc.getValue(), 15) + 0xA282_EAD8;
    require(masked == Bytes.getInt(chunk, 0), "a Snappy chunk fails its checksum");
    return length;
  }

  private int decompress(byte[] chunk, int size) throws CorruptStreamException {
    try {
      // The native code writes as many bytes as the chunk declares, without a bounds check.
      int length = Snappy.uncompressedLength(chunk, 4, size);
      if (length >= 0 && length <= MAX_BLOCK_SIZE) {
        return Snappy.uncompress(chunk, 4, size, buffers.decompressed, 0);
      }
    } catch (IOException e) {
      throw new CorruptStreamException("a Snappy chunk is malformed", e);
    }
    throw new CorruptStreamException("a Snappy chunk is too large");
  }
}
