package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.OutputStream;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** Writes one LZ4 frame, block by block. Unlike the library's stream, it owns no buffer. */
final class Lz4Output implements BlockOutput.Drain {
  private static final LZ4Compressor LZ4 = LZ4Factory.fastestInstance().fastCompressor();
  private static final byte BLOCKS_OF_256_KB = 0x50;

  private final OutputStream out;
  private final EncodeBuffers buffers;
  private boolean started;

  Lz4Output(OutputStream out, EncodeBuffers buffers) {
    this.out = out;
    this.buffers = buffers;
  }

  @Override
  public void write(byte[] block, int offset, int length) throws IOException {
    if (!started) {
      writeHeader();
      started = true;
    }
    buffers.compressed = Bytes.ensure(buffers.compressed, 4L + LZ4.maxCompressedLength(length));
    byte[] framed = buffers.compressed;
    int size = LZ4.compress(block, offset, length, framed, 4, framed.length - 4);
    if (size < length) {
      Bytes.putInt(framed, 0, size);
      out.write(framed, 0, 4 + size);
    } else {
      Bytes.putInt(framed, 0, length | Lz4Input.STORED_BLOCK);
      out.write(framed, 0, 4);
      out.write(block, offset, length);
    }
  }

  /** Ends the frame, which must have a block. */
  void finish() throws IOException {
    out.write(new byte[4]);
  }

  private void writeHeader() throws IOException {
    byte[] header = {0, 0, 0, 0, Lz4Input.REQUIRED_FLAGS, BLOCKS_OF_256_KB, 0};
    Bytes.putInt(header, 0, Lz4Input.MAGIC);
    header[6] = Lz4Input.descriptorChecksum(header, 4, 2);
    out.write(header);
  }
}
