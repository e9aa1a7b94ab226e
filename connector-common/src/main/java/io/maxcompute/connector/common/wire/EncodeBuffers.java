package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;

/** Scratch memory, about half a megabyte once used, for any number of encoders on one thread. */
public final class EncodeBuffers {
  byte[] block = Bytes.EMPTY;
  byte[] compressed = Bytes.EMPTY;
  byte[] checksummed = Bytes.EMPTY;
}
