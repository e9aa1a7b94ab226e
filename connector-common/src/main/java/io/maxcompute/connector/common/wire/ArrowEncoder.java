package io.maxcompute.connector.common.wire;

import com.google.flatbuffers.FlatBufferBuilder;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Bytes;
import io.maxcompute.connector.common.batch.ColumnMemory;
import io.maxcompute.connector.common.batch.ColumnMemory.Region;
import io.maxcompute.connector.common.batch.Layout;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.wire.ArrowHeader.Node;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;

/** Encodes each batch as one Arrow IPC message, whose body is the vectors' own buffers. */
final class ArrowEncoder implements FormatEncoder {
  private static final byte[] PADDING = new byte[8];
  private static final Region NO_NULLS = new Region(Bytes.EMPTY, 0, 0);

  private final ChunkOutput out;

  ArrowEncoder(BlockOutput out) {
    this.out = new ChunkOutput(out);
  }

  @Override
  public void write(Batch batch) throws IOException {
    if (batch.rowCount() == 0) {
      return;
    }
    List<Node> nodes = new ArrayList<>();
    List<Region> regions = new ArrayList<>();
    for (int i = 0; i < batch.columns().size(); i++) {
      collect(batch.column(i), nodes, regions);
    }
    byte[] header = header(batch.rowCount(), nodes, regions);
    byte[] prefix = new byte[8];
    Bytes.putInt(prefix, 0, ArrowDecoder.CONTINUATION);
    Bytes.putInt(prefix, 4, padded(header.length));
    out.write(prefix, 0, prefix.length);
    writePadded(new Region(header, 0, header.length));
    for (Region region : regions) {
      writePadded(region);
    }
  }

  private static void collect(Vector vector, List<Node> nodes, List<Region> regions) {
    ColumnMemory memory = vector.memory();
    nodes.add(new Node(memory.count(), memory.nullCount()));
    regions.add(memory.validityRegion());
    if (memory.layout() != Layout.STRUCT) {
      regions.add(memory.slotRegion());
    }
    if (memory.layout() == Layout.BYTES) {
      regions.add(memory.dataRegion());
    }
    if (vector.type().kind() == McType.Kind.MAP) {
      // Arrow stores a map as a list of structs of key and value.
      nodes.add(new Node(vector.key().memory().count(), 0));
      regions.add(NO_NULLS);
    }
    for (int i = 0; i < memory.childCount(); i++) {
      collect(vector.field(i), nodes, regions);
    }
  }

  /** FlatBuffers builds its vectors from the last element to the first. */
  private static byte[] header(int rows, List<Node> nodes, List<Region> regions) {
    FlatBufferBuilder builder = new FlatBufferBuilder(128 + 16 * (nodes.size() + regions.size()));
    RecordBatch.startNodesVector(builder, nodes.size());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(builder, nodes.get(i).count(), nodes.get(i).nullCount());
    }
    int nodeVector = builder.endVector();

    long bodyLength = regions.stream().mapToLong(region -> padded(region.length())).sum();
    long offset = bodyLength;
    RecordBatch.startBuffersVector(builder, regions.size());
    for (int i = regions.size() - 1; i >= 0; i--) {
      offset -= padded(regions.get(i).length());
      Buffer.createBuffer(builder, offset, regions.get(i).length());
    }
    int bufferVector = builder.endVector();

    RecordBatch.startRecordBatch(builder);
    RecordBatch.addLength(builder, rows);
    RecordBatch.addNodes(builder, nodeVector);
    RecordBatch.addBuffers(builder, bufferVector);
    int batch = RecordBatch.endRecordBatch(builder);
    builder.finish(
        Message.createMessage(
            builder, MetadataVersion.V5, MessageHeader.RecordBatch, batch, bodyLength, 0));
    return builder.sizedByteArray();
  }

  private void writePadded(Region region) throws IOException {
    out.write(region.array(), region.offset(), region.length());
    out.write(PADDING, 0, padded(region.length()) - region.length());
  }

  private static int padded(int length) {
    return (length + 7) & ~7;
  }

  @Override
  public void finish() throws IOException {
    out.finish();
  }
}
