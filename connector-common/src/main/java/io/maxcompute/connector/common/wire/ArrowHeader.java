package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;

/** The header of an Arrow record batch. It checks and returns its nodes and buffers in order. */
final class ArrowHeader {
  /** The number of values at one level of a column. */
  record Node(int count, int nullCount) {}

  private static final String MISMATCH =
      "an Arrow batch does not have the columns that were asked for";
  private static final int ENTRY_BYTES = 16;

  private final int rows;
  private final boolean compressed;
  private int bodyLength;
  private final long[] nodes;
  private final long[] regions;
  private int nextNode;
  private int nextRegion;

  static ArrowHeader parse(byte[] bytes, int length) throws CorruptStreamException {
    try {
      return new ArrowHeader(Message.getRootAsMessage(ByteBuffer.wrap(bytes, 0, length)), length);
    } catch (RuntimeException e) {
      // FlatBuffers follows offsets without checking them first.
      throw new CorruptStreamException("an Arrow header is malformed", e);
    }
  }

  private ArrowHeader(Message message, int length) throws CorruptStreamException {
    RecordBatch batch = new RecordBatch();
    require(
        message.headerType() == MessageHeader.RecordBatch && message.header(batch) != null,
        "an Arrow message is not a record batch");
    BodyCompression compression = batch.compression();
    compressed = compression != null;
    require(
        compression == null
            || (compression.codec() == CompressionType.LZ4_FRAME
                && compression.method() == BodyCompressionMethod.BUFFER),
        "an Arrow batch has another compression than LZ4");
    rows = size(batch.length(), Bytes.MAX_LENGTH);
    bodyLength = size(message.bodyLength(), Bytes.MAX_LENGTH);
    nodes = new long[2 * size(batch.nodesLength(), length / ENTRY_BYTES)];
    FieldNode node = new FieldNode();
    for (int i = 0; i < nodes.length; i += 2) {
      nodes[i] = batch.nodes(node, i / 2).length();
      nodes[i + 1] = node.nullCount();
    }
    regions = new long[2 * size(batch.buffersLength(), length / ENTRY_BYTES)];
    Buffer buffer = new Buffer();
    for (int i = 0; i < regions.length; i += 2) {
      regions[i] = batch.buffers(buffer, i / 2).offset();
      regions[i + 1] = buffer.length();
    }
  }

  int rows() {
    return rows;
  }

  int bodyLength() {
    return bodyLength;
  }

  boolean isCompressed() {
    return compressed;
  }

  /**
   * Decompresses the body into {@code into}, or into the longer array that is returned. The header
   * then describes that.
   */
  byte[] decompress(byte[] body, byte[] into, DecodeBuffers scratch) throws IOException {
    long total = 0;
    for (int i = 0; i < regions.length; i += 2) {
      int offset = size(regions[i], bodyLength);
      total += ArrowBuffers.plainLength(body, offset, size(regions[i + 1], bodyLength - offset));
    }
    require(total <= (long) Lz4Input.MAX_RATIO * bodyLength, "Arrow buffers overlap");
    bodyLength = size(total, Bytes.MAX_LENGTH);
    byte[] plain =
        into.length < bodyLength
            ? new byte[(int) Math.min(total + (total >> 4), Bytes.MAX_LENGTH)]
            : into;
    int filled = 0;
    for (int i = 0; i < regions.length; i += 2) {
      int length =
          ArrowBuffers.decompress(
              body, (int) regions[i], (int) regions[i + 1], plain, filled, scratch);
      regions[i] = filled;
      regions[i + 1] = length;
      filled += length;
    }
    return plain;
  }

  /** Passes over a column that is not wanted. */
  void skip(int nodeCount, int bufferCount) {
    nextNode += 2 * nodeCount;
    nextRegion += 2 * bufferCount;
  }

  Node nextNode() throws CorruptStreamException {
    require(nextNode < nodes.length, MISMATCH);
    int count = size(nodes[nextNode++], Bytes.MAX_LENGTH);
    return new Node(count, size(nodes[nextNode++], count));
  }

  /** Where the next buffer starts in the body. */
  int nextBuffer(long minLength) throws CorruptStreamException {
    require(nextRegion < regions.length, MISMATCH);
    int offset = size(regions[nextRegion++], bodyLength);
    require(
        size(regions[nextRegion++], bodyLength - offset) >= minLength,
        "an Arrow buffer is too short for its values");
    return offset;
  }

  void requireAllTaken() throws CorruptStreamException {
    require(nextNode == nodes.length && nextRegion == regions.length, MISMATCH);
  }

  private static int size(long value, int max) throws CorruptStreamException {
    require(value >= 0 && value <= max, "an Arrow header holds a size that is out of range");
    return (int) value;
  }
}
