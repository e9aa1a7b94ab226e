package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;

/** Scratch memory, a little over 2 MB once used, for any number of encoders on one thread. */
public final class EncodeBuffers {
  final Lz4Queue compressing = new Lz4Queue();
  byte[] block = Bytes.EMPTY;

  byte[] checksummed = Bytes.EMPTY;

  /** Writes out what is still being compressed. */
  public void flush() throws IOException {
    compressing.flush();
  }
}
