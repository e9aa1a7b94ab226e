package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Reads one zlib stream. */
final class ZlibInput extends BlockInput {
  private static final int BUFFER_SIZE = 64 << 10;

  private final Inflater inflater = new Inflater();

  ZlibInput(InputStream in, DecodeBuffers buffers) {
    super(in, buffers);
    buffers.compressed = Bytes.ensure(buffers.compressed, BUFFER_SIZE);
    buffers.decompressed = Bytes.ensure(buffers.decompressed, BUFFER_SIZE);
  }

  @Override
  int nextBlock() throws IOException {
    if (inflater.finished()) {
      require(inflater.getRemaining() == 0 && in.read() < 0, "bytes follow its end");
      return -1;
    }
    require(!inflater.needsDictionary(), "its zlib data asks for a dictionary");
    try {
      int length = inflater.inflate(buffers.decompressed);
      if (length == 0 && !inflater.finished() && inflater.needsInput()) {
        int read = in.read(buffers.compressed);
        if (read < 0) {
          throw CorruptStreamException.truncated();
        }
        inflater.setInput(buffers.compressed, 0, read);
      }
      return length;
    } catch (DataFormatException e) {
      throw new CorruptStreamException("its zlib data is malformed", e);
    }
  }

  @Override
  public void close() throws IOException {
    inflater.end();
    super.close();
  }
}
