package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;

/** Gathers an encoder's bytes into blocks, in scratch memory that is free again after a flush. */
final class BlockOutput {
  static final int BLOCK_SIZE = 256 << 10;

  /** Where full blocks go. */
  interface Sink {
    void write(byte[] block, int offset, int length) throws IOException;
  }

  private final byte[] block;
  private final Sink sink;
  private int length;

  BlockOutput(EncodeBuffers buffers, Sink sink) {
    buffers.block = Bytes.ensure(buffers.block, BLOCK_SIZE);
    this.block = buffers.block;
    this.sink = sink;
  }

  void writeByte(int value) throws IOException {
    block[reserve(1)] = (byte) value;
  }

  void writeInt(int value) throws IOException {
    Bytes.putInt(block, reserve(4), value);
  }

  void writeLong(long value) throws IOException {
    Bytes.putLong(block, reserve(8), value);
  }

  void writeVarint(long value) throws IOException {
    int at = reserve(10);
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      block[at++] = (byte) (rest | 0x80);
    }
    block[at] = (byte) rest;
    length = at + 1;
  }

  void writeSigned(long value) throws IOException {
    writeVarint(value << 1 ^ value >> 63);
  }

  void write(byte[] bytes, int offset, int count) throws IOException {
    int at = offset;
    int rest = count;
    while (rest > BLOCK_SIZE - length) {
      int piece = BLOCK_SIZE - length;
      System.arraycopy(bytes, at, block, length, piece);
      length = BLOCK_SIZE;
      flush();
      at += piece;
      rest -= piece;
    }
    System.arraycopy(bytes, at, block, length, rest);
    length += rest;
  }

  void flush() throws IOException {
    if (length > 0) {
      sink.write(block, 0, length);
      length = 0;
    }
  }

  private int reserve(int count) throws IOException {
    if (length > BLOCK_SIZE - count) {
      flush();
    }
    int at = length;
    length = at + count;
    return at;
  }
}
