package io.maxcompute.connector.emulator.wire;

import io.maxcompute.connector.emulator.data.Bytes;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;

/** Reads an LZ4 frame whose blocks refer to the ones before them, which lz4-java cannot. */
final class LinkedLz4Input extends InputStream {
  /** The magic number and the flags. */
  static final int HEAD_BYTES = 5;

  private static final int MAGIC = 0x184d2204;
  private static final int VERSION_1 = 0x40;
  private static final int INDEPENDENT_BLOCKS = 0x20;
  private static final int BLOCK_CHECKSUMS = 0x10;
  private static final int CONTENT_SIZE = 0x08;
  private static final int CONTENT_CHECKSUM = 0x04;
  private static final int WINDOW_BYTES = 1 << 16;
  private static final int MIN_MATCH = 4;
  private static final XXHashFactory HASHES = XXHashFactory.safeInstance();

  private final DataInputStream in;
  private final int flags;
  private final int blockBytes;
  private final long declaredSize;
  private final StreamingXXHash32 content = HASHES.newStreamingHash32(0);

  /** The window of earlier bytes, then the current block. */
  private final byte[] output;

  private int position;
  private int limit;
  private long size;
  private boolean ended;

  LinkedLz4Input(InputStream source) throws IOException {
    in = new DataInputStream(source);
    require(nextInt() == MAGIC, "no magic number");
    flags = in.readUnsignedByte();
    int sizeCode = in.readUnsignedByte();
    require((flags & 0xc3) == VERSION_1 && (sizeCode & 0xcf) == 0x40, "an unknown header");
    blockBytes = WINDOW_BYTES << 2 * ((sizeCode >> 4) - 4);
    output = new byte[WINDOW_BYTES + blockBytes];
    Bytes descriptor = new Bytes(new byte[] {(byte) flags, (byte) sizeCode});
    declaredSize = has(CONTENT_SIZE) ? Long.reverseBytes(in.readLong()) : 0;
    if (has(CONTENT_SIZE)) {
      descriptor.addLong(declaredSize);
    }
    require(
        in.readByte() == (byte) (hash(descriptor.array(), descriptor.size()) >> 8),
        "a wrong header checksum");
  }

  static boolean isLinked(byte[] head) {
    return head.length == HEAD_BYTES
        && new Bytes(head).getInt(0) == MAGIC
        && (head[4] & INDEPENDENT_BLOCKS) == 0;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    while (position == limit && !ended) {
      nextBlock();
    }
    if (position == limit) {
      return length == 0 ? 0 : -1;
    }
    int count = Math.min(length, limit - position);
    System.arraycopy(output, position, target, offset, count);
    position += count;
    return count;
  }

  private void nextBlock() throws IOException {
    int header = nextInt();
    if (header == 0) {
      require(!has(CONTENT_CHECKSUM) || nextInt() == content.getValue(), "a wrong checksum");
      require(!has(CONTENT_SIZE) || size == declaredSize, "a wrong size");
      require(in.read() < 0, "bytes after its end");
      ended = true;
      return;
    }
    int length = header & Integer.MAX_VALUE;
    require(length <= blockBytes, "too long a block");
    byte[] block = new byte[length];
    in.readFully(block);
    require(!has(BLOCK_CHECKSUMS) || nextInt() == hash(block, length), "a wrong block checksum");
    position = Math.min(limit, WINDOW_BYTES);
    System.arraycopy(output, limit - position, output, 0, position);
    limit = position;
    // The top bit marks a block that is stored as it is.
    if (header < 0) {
      copyLiterals(ByteBuffer.wrap(block), length);
    } else {
      decode(ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN));
    }
    content.update(output, position, limit - position);
    size += limit - position;
  }

  private void decode(ByteBuffer block) throws IOException {
    while (true) {
      int token = block.get() & 0xff;
      copyLiterals(block, length(token >> 4, block));
      if (!block.hasRemaining()) {
        return;
      }
      int distance = block.getShort() & 0xffff;
      int length = length(token & 0x0f, block) + MIN_MATCH;
      require(distance > 0 && distance <= limit && fits(length), "a match out of range");
      // Byte by byte, since a match may overlap its own output.
      for (int end = limit + length; limit < end; limit++) {
        output[limit] = output[limit - distance];
      }
    }
  }

  private void copyLiterals(ByteBuffer block, int length) throws IOException {
    require(length <= block.remaining() && fits(length), "literals out of range");
    block.get(output, limit, length);
    limit += length;
  }

  private boolean fits(int length) {
    return length <= blockBytes - (limit - position);
  }

  private boolean has(int flag) {
    return (flags & flag) != 0;
  }

  private int nextInt() throws IOException {
    return Integer.reverseBytes(in.readInt());
  }

  private static int length(int nibble, ByteBuffer block) {
    int length = nibble;
    for (int more = nibble == 0x0f ? 0xff : 0; more == 0xff; length += more) {
      more = block.get() & 0xff;
    }
    return length;
  }

  private static int hash(byte[] bytes, int length) {
    return HASHES.hash32().hash(bytes, 0, length, 0);
  }

  private static void require(boolean condition, String problem) throws IOException {
    if (!condition) {
      throw new IOException("an LZ4 frame has " + problem);
    }
  }
}
