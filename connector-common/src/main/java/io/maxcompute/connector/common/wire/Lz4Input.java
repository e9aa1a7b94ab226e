package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/** Reads LZ4 frames, of independent or of linked blocks. */
final class Lz4Input extends BlockInput {
  static final int MAGIC = 0x184D2204;
  static final int STORED_BLOCK = 0x8000_0000;

  static final int VERSION_1 = 0x40;
  static final int INDEPENDENT_BLOCKS = 0x20;

  private static final int BLOCK_CHECKSUMS = 0x10;
  private static final int CONTENT_SIZE = 0x08;
  private static final int CONTENT_CHECKSUM = 0x04;
  private static final int SKIPPABLE_MAGIC = 0x184D2A50;
  static final int MAX_RATIO = 255;
  static final LZ4SafeDecompressor LZ4 = LZ4Factory.fastestInstance().safeDecompressor();
  private static final XXHash32 HASH = XXHashFactory.fastestInstance().hash32();

  private boolean inFrame;
  private int flags;
  private int maxBlockSize;
  private @Nullable StreamingXXHash32 contentHash;
  private @Nullable Lz4Window window;

  Lz4Input(InputStream in, DecodeBuffers buffers) {
    super(in, buffers);
  }

  static byte descriptorChecksum(byte[] descriptor, int offset, int length) {
    return (byte) (HASH.hash(descriptor, offset, length, 0) >> 8);
  }

  @Override
  int nextBlock() throws IOException {
    if (!inFrame) {
      return startFrame() ? 0 : -1;
    }
    int word = readWord();
    if (word == 0) {
      require(
          contentHash == null || contentHash.getValue() == readWord(),
          "an LZ4 frame fails its checksum");
      inFrame = false;
      return 0;
    }
    int size = word & ~STORED_BLOCK;
    require(size <= maxBlockSize, "an LZ4 block is larger than its frame allows");
    boolean hashed = (flags & BLOCK_CHECKSUMS) != 0;
    byte[] block = readCompressed(hashed ? size + 4 : size);
    require(
        !hashed || HASH.hash(block, 0, size, 0) == Bytes.getInt(block, size),
        "an LZ4 block fails its checksum");
    int length = size;
    if (word == size) {
      length = decompress(block, size);
    } else {
      buffers.compressed = buffers.decompressed;
      buffers.decompressed = block;
    }
    if (contentHash != null) {
      contentHash.update(buffers.decompressed, 0, length);
    }
    if (window != null) {
      window.append(buffers.decompressed, length);
    }
    return length;
  }

  private int decompress(byte[] block, int size) throws CorruptStreamException {
    int room = Math.min(maxBlockSize, size * MAX_RATIO);
    if (window == null) {
      return decompress(block, size, room);
    }
    int joinedSize = window.join(block, size);
    int length = decompress(window.joined(), joinedSize, window.length() + room) - window.length();
    System.arraycopy(buffers.decompressed, window.length(), buffers.decompressed, 0, length);
    return length;
  }

  private int decompress(byte[] block, int size, int room) throws CorruptStreamException {
    if (buffers.decompressed.length < room) {
      buffers.decompressed = new byte[room];
    }
    try {
      return LZ4.decompress(block, 0, size, buffers.decompressed, 0, room);
    } catch (LZ4Exception | IndexOutOfBoundsException e) {
      throw new CorruptStreamException("an LZ4 block is malformed", e);
    }
  }

  private boolean startFrame() throws IOException {
    long magic = readWordOrEnd();
    if (magic < 0) {
      return false;
    }
    if ((magic & ~0xF) == SKIPPABLE_MAGIC) {
      int size = readWord();
      require(size >= 0 && size <= 4 << 20, "a skippable LZ4 frame is too large");
      readCompressed(size);
      return true;
    }
    require(magic == MAGIC, "it is not an LZ4 frame");
    byte[] descriptor = Arrays.copyOf(readCompressed(2), 10);
    flags = descriptor[0] & 0xFF;
    int sizeCode = descriptor[1] >> 4;
    int sizeBytes = (flags & CONTENT_SIZE) == 0 ? 0 : 8;
    byte[] rest = readCompressed(sizeBytes + 1);
    System.arraycopy(rest, 0, descriptor, 2, sizeBytes);
    require(
        rest[sizeBytes] == descriptorChecksum(descriptor, 0, 2 + sizeBytes),
        "an LZ4 frame header fails its checksum");
    require(
        (flags & ~(INDEPENDENT_BLOCKS | BLOCK_CHECKSUMS | CONTENT_SIZE | CONTENT_CHECKSUM))
                == VERSION_1
            && sizeCode >= 4,
        "an LZ4 frame has a dictionary or an unknown version");
    window = (flags & INDEPENDENT_BLOCKS) == 0 ? new Lz4Window() : null;
    maxBlockSize = 1 << (8 + 2 * sizeCode);
    // The native streaming hash would hold memory until it is finalised.
    contentHash =
        (flags & CONTENT_CHECKSUM) == 0
            ? null
            : XXHashFactory.fastestJavaInstance().newStreamingHash32(0);
    inFrame = true;
    return true;
  }

  private int readWord() throws IOException {
    return Bytes.getInt(readCompressed(4), 0);
  }
}
