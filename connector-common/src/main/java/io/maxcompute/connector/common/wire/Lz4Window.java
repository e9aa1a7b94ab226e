package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import io.maxcompute.connector.common.batch.Bytes;
import java.util.Arrays;

/**
 * The output that a linked LZ4 block may refer back to. The library decodes only independent
 * blocks, so a linked one is made independent by putting this window before its first literals.
 */
final class Lz4Window {
  private static final int SIZE = 64 * 1024;

  /** The largest literal count in a token. It means that more of the count follows. */
  private static final int LONG_RUN = 15;

  private final byte[] window = new byte[SIZE];
  private int length;
  private byte[] joined = Bytes.EMPTY;

  int length() {
    return length;
  }

  void append(byte[] output, int count) {
    int added = Math.min(count, SIZE);
    int kept = Math.min(length, SIZE - added);
    System.arraycopy(window, length - kept, window, 0, kept);
    System.arraycopy(output, count - added, window, kept, added);
    length = kept + added;
  }

  /** Leaves in {@link #joined} a block of the window and then this block, and returns its size. */
  int join(byte[] block, int size) throws CorruptStreamException {
    int at = 1;
    int literals = (block[0] & 0xFF) >>> 4;
    for (boolean more = literals == LONG_RUN; more; at++) {
      require(at < size && literals < size, "an LZ4 block is malformed");
      literals += block[at] & 0xFF;
      more = block[at] == (byte) 0xFF;
    }
    literals += length;
    joined = Bytes.ensure(joined, 2 + literals / 255 + length + size);
    joined[0] = (byte) ((Math.min(literals, LONG_RUN) << 4) | (block[0] & 0x0F));
    int end = 1;
    if (literals >= LONG_RUN) {
      end += (literals - LONG_RUN) / 255;
      Arrays.fill(joined, 1, end, (byte) 0xFF);
      joined[end++] = (byte) ((literals - LONG_RUN) % 255);
    }
    System.arraycopy(window, 0, joined, end, length);
    System.arraycopy(block, at, joined, end + length, size - at);
    return end + length + size - at;
  }

  byte[] joined() {
    return joined;
  }
}
