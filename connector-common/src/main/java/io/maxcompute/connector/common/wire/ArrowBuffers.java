package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import net.jpountz.lz4.LZ4Exception;

/**
 * Compressed Arrow buffers. Each is its plain length and an LZ4 frame, or -1 and the plain bytes.
 */
final class ArrowBuffers {
  private static final int LENGTH_BYTES = 8;
  private static final int FRAME_HEADER_BYTES = 7;
  private static final String WRONG_LENGTH = "an Arrow buffer has another length than it declares";

  private ArrowBuffers() {}

  static int plainLength(byte[] body, int at, int size) throws CorruptStreamException {
    if (size == 0) {
      return 0;
    }
    require(size >= LENGTH_BYTES, WRONG_LENGTH);
    long declared = Bytes.getLong(body, at);
    require(
        declared >= -1 && declared <= Math.min(Bytes.MAX_LENGTH, (long) Lz4Input.MAX_RATIO * size),
        WRONG_LENGTH);
    return declared < 0 ? size - LENGTH_BYTES : (int) declared;
  }

  /** Returns the {@link #plainLength}, for which {@code into} must have room. */
  static int decompress(
      byte[] body, int at, int size, byte[] into, int intoAt, DecodeBuffers scratch)
      throws IOException {
    int length = plainLength(body, at, size);
    if (length == 0) {
      return 0;
    }
    int frame = at + LENGTH_BYTES;
    int end = at + size;
    if (Bytes.getLong(body, at) < 0) {
      System.arraycopy(body, frame, into, intoAt, length);
    } else if (isSimpleFrame(body, frame, end)) {
      decompressBlocks(body, frame + FRAME_HEADER_BYTES, end, into, intoAt, intoAt + length);
    } else {
      InputStream in = new Lz4Input(new ByteArrayInputStream(body, frame, end - frame), scratch);
      require(in.readNBytes(into, intoAt, length) == length && in.read() < 0, WRONG_LENGTH);
    }
    return length;
  }

  /** Independent blocks without checksums are the usual case, and need no copy on the way. */
  private static boolean isSimpleFrame(byte[] body, int at, int end) {
    return end - at >= FRAME_HEADER_BYTES
        && Bytes.getInt(body, at) == Lz4Input.MAGIC
        && body[at + 4] == (Lz4Input.VERSION_1 | Lz4Input.INDEPENDENT_BLOCKS);
  }

  private static void decompressBlocks(
      byte[] body, int start, int end, byte[] into, int intoStart, int intoEnd)
      throws CorruptStreamException {
    int at = start;
    int filled = intoStart;
    while (end - at > 4) {
      int word = Bytes.getInt(body, at);
      int size = word & ~Lz4Input.STORED_BLOCK;
      at += 4;
      require(
          size > 0 && size <= end - at && (word == size || size <= intoEnd - filled), WRONG_LENGTH);
      if (word == size) {
        try {
          filled += Lz4Input.LZ4.decompress(body, at, size, into, filled, intoEnd - filled);
        } catch (LZ4Exception | IndexOutOfBoundsException e) {
          throw new CorruptStreamException("an LZ4 block is malformed", e);
        }
      } else {
        System.arraycopy(body, at, into, filled, size);
        filled += size;
      }
      at += size;
    }
    require(filled == intoEnd && end - at == 4 && Bytes.getInt(body, at) == 0, WRONG_LENGTH);
  }
}
