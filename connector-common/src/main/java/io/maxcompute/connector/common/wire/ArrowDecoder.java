package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Bytes;
import io.maxcompute.connector.common.batch.ColumnMemory;
import io.maxcompute.connector.common.batch.Layout;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.type.McType;
import java.io.IOException;
import java.io.InputStream;

/**
 * Decodes Arrow IPC record batches. Vectors borrow the message's body once its layout is checked.
 */
final class ArrowDecoder implements BatchDecoder {
  static final int CONTINUATION = -1;

  static final int MAX_HEADER_BYTES = 64 << 20;
  private static final int ALWAYS_KEPT_BYTES = 4 << 20;

  private final ChunkInput in;
  private final DecodeBuffers buffers;

  ArrowDecoder(InputStream in, DecodeBuffers buffers) {
    this.in = new ChunkInput(in, buffers);
    this.buffers = buffers;
  }

  @Override
  public boolean next(Batch into) throws IOException {
    into.clear();
    while (into.rowCount() == 0 && !in.atEnd()) {
      int word = readInt();
      int headerLength = word == CONTINUATION ? readInt() : word;
      if (headerLength == 0) {
        require(in.atEnd(), "bytes follow its end");
      } else {
        require(
            headerLength > 0 && headerLength <= MAX_HEADER_BYTES,
            "an Arrow header's length is impossible");
        buffers.header = SizedReads.exactly(in, buffers.header, headerLength);
        readBody(ArrowHeader.parse(buffers.header, headerLength), into);
      }
    }
    return into.rowCount() > 0;
  }

  private void readBody(ArrowHeader header, Batch into) throws IOException {
    require(!header.isCompressed(), "an Arrow batch has compressed buffers");
    byte[] body =
        SizedReads.exactly(in, reusableBody(into, header.bodyLength()), header.bodyLength());
    into.keepBody(body);
    for (int i = 0; i < into.columns().size(); i++) {
      require(
          bind(into.column(i), header, body) == header.rows(),
          "an Arrow column is not as long as its batch");
    }
    header.requireAllTaken();
    into.setRowCount(header.rows());
  }

  /** Empties the batch and returns its array, unless that is far longer than needed. */
  static byte[] reusableBody(Batch batch, int length) {
    byte[] body = batch.takeBody();
    return body.length > ALWAYS_KEPT_BYTES + 4L * length ? Bytes.EMPTY : body;
  }

  /**
   * Points a vector and its children at the body, and returns its number of values. Timestamps must
   * count microseconds.
   */
  static int bind(Vector vector, ArrowHeader header, byte[] body) throws CorruptStreamException {
    ColumnMemory memory = vector.memory();
    Layout layout = memory.layout();
    ArrowHeader.Node node = header.nextNode();
    int count = node.count();
    int validityAt = header.nextBuffer(node.nullCount() == 0 ? 0 : Layout.BIT.slotBytes(count));
    Layout sent = layout == Layout.TIMESTAMP ? Layout.INT64 : layout;
    int slotsAt =
        layout == Layout.STRUCT ? 0 : header.nextBuffer(count == 0 ? 0 : sent.slotBytes(count));
    int needed = layout.hasOffsets() ? lastOffset(body, slotsAt, count) : count;
    int dataAt = layout == Layout.BYTES ? header.nextBuffer(needed) : 0;
    memory.borrow(body, count, node.nullCount(), validityAt, slotsAt, dataAt);

    if (layout == Layout.TIMESTAMP) {
      memory.widenMicroseconds();
    }
    boolean isMap = vector.type().kind() == McType.Kind.MAP;
    if (isMap) {
      ArrowHeader.Node entries = header.nextNode();
      header.nextBuffer(0);
      require(entries.count() >= needed && entries.nullCount() == 0, "an Arrow map lacks entries");
    }
    for (int i = 0; i < memory.childCount(); i++) {
      require(bind(vector.field(i), header, body) >= needed, "a nested Arrow column lacks values");
    }
    require(!isMap || vector.key().nullCount() == 0, "a map key is NULL");
    return count;
  }

  private static int lastOffset(byte[] body, int at, int count) throws CorruptStreamException {
    if (count == 0) {
      return 0;
    }
    int last = 0;
    int signs = 0;
    for (int i = 0; i <= count; i++) {
      int offset = Bytes.getInt(body, at + (i << 2));
      signs |= offset | offset - last;
      last = offset;
    }
    require(signs >= 0, "Arrow offsets run backwards");
    return last;
  }

  private int readInt() throws IOException {
    buffers.header = SizedReads.exactly(in, buffers.header, 4);
    return Bytes.getInt(buffers.header, 0);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
