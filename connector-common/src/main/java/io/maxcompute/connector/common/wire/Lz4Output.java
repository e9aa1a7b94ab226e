package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.OutputStream;

/** Writes one LZ4 frame, block by block. Unlike the library's stream, it owns no buffer. */
final class Lz4Output implements BlockOutput.Sink {

  private static final byte BLOCKS_OF_256_KB = 0x50;

  private final OutputStream out;
  private final Lz4Queue queue;
  private boolean started;

  Lz4Output(OutputStream out, EncodeBuffers buffers) {
    this.out = out;
    this.queue = buffers.compressing;
  }

  @Override
  public void write(byte[] block, int offset, int length) throws IOException {
    if (!started) {
      writeHeader();
      started = true;
    }
    queue.add(block, offset, length, out);
  }

  /** Ends the frame, which must have a block. */
  void finish() throws IOException {
    queue.flush();
    out.write(new byte[4]);
  }

  private void writeHeader() throws IOException {
    byte[] header = {
      0, 0, 0, 0, Lz4Input.VERSION_1 | Lz4Input.INDEPENDENT_BLOCKS, BLOCKS_OF_256_KB, 0
    };
    Bytes.putInt(header, 0, Lz4Input.MAGIC);
    header[6] = Lz4Input.descriptorChecksum(header, 4, 2);
    out.write(header);
  }
}
