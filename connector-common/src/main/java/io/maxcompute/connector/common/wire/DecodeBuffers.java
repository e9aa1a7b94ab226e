package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;

/** Scratch memory for one decoder at a time, so that opening the next allocates nothing. */
public final class DecodeBuffers {
  byte[] compressed = Bytes.EMPTY;
  byte[] decompressed = Bytes.EMPTY;
  byte[] payload = Bytes.EMPTY;
  byte[] header = Bytes.EMPTY;
  byte[] checksummed = Bytes.EMPTY;
}
