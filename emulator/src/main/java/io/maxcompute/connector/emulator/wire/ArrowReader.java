package io.maxcompute.connector.emulator.wire;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Bytes;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;

/** Reads Arrow record batches, checking every length, offset and null count. */
final class ArrowReader {
  private static final int MAX_BUFFER_BYTES = 512 << 20;

  private final ChunkedInput in;
  private final List<Field> fields;
  private final RecordBatch header = new RecordBatch();
  private int nextNode;
  private int nextBuffer;
  private long bodyPosition;

  ArrowReader(InputStream in, List<Field> fields) throws IOException {
    this.in = new ChunkedInput(in);
    this.fields = fields;
  }

  void readAll(Consumer<Batch> sink) throws IOException {
    while (!in.atEnd()) {
      sink.accept(batch());
    }
  }

  private Batch batch() throws IOException {
    int size = new Bytes(read(4)).getInt(0);
    if (size == -1) {
      size = new Bytes(read(4)).getInt(0);
    }
    require(size > 0 && size % 4 == 0, "a message has no valid length");
    Message message = Message.getRootAsMessage(ByteBuffer.wrap(read(size)));
    require(message.headerType() == MessageHeader.RecordBatch, "a message is not a record batch");
    message.header(header);
    if (header.compression() != null) {
      throw ServiceError.unsupported("compressed Arrow buffers");
    }
    nextNode = 0;
    nextBuffer = 0;
    bodyPosition = 0;
    int rows = Math.toIntExact(header.length());
    List<Column> columns = columns(fields, rows);
    require(
        nextNode == header.nodesLength() && nextBuffer == header.buffersLength(),
        "a batch has more columns than the table");
    read(message.bodyLength() - bodyPosition);
    return new Batch(columns, 0, rows);
  }

  private List<Column> columns(List<Field> parts, int leastRows) throws IOException {
    List<Column> columns = new ArrayList<>();
    for (Field part : parts) {
      columns.add(column(part.type(), leastRows));
    }
    return columns;
  }

  private Column column(DataType type, int leastRows) throws IOException {
    FieldNode node = node(leastRows);
    int rows = Math.toIntExact(node.length());
    byte[] validity = buffer(node.nullCount() == 0 ? 0 : (rows + 7) / 8);
    Column column = values(type, rows);
    int nulls = 0;
    for (int row = 0; validity.length > 0 && row < rows; row++) {
      if (row % 8 == 0 && validity[row / 8] == -1) {
        row += 7;
      } else if (!isSet(validity, row)) {
        column.markNull(row);
        nulls++;
      }
    }
    require(nulls == node.nullCount(), "a null count disagrees with its bitmap");
    return column;
  }

  private Column values(DataType type, int rows) throws IOException {
    switch (type.kind()) {
      case BOOLEAN -> {
        byte[] bits = buffer((rows + 7) / 8);
        Column column = new Column(type);
        for (int row = 0; row < rows; row++) {
          column.addLong(isSet(bits, row) ? 1 : 0);
        }
        return column;
      }
      case TIMESTAMP, TIMESTAMP_NTZ -> {
        Bytes nanos = new Bytes(buffer(8L * rows));
        Column column = new Column(type);
        for (int row = 0; row < rows; row++) {
          long value = nanos.getLong(8 * row);
          column.addLongs(Math.floorDiv(value, 1_000_000_000), Math.floorMod(value, 1_000_000_000));
        }
        return column;
      }
      case STRUCT -> {
        return new Column(type, rows, new Bytes(), new Bytes(), columns(type.children(), rows));
      }
      case ARRAY, MAP -> {
        Bytes offsets = offsets(rows);
        int parts = offsets.getInt(4 * rows);
        if (type.kind() == Kind.MAP) {
          require(node(parts).nullCount() == 0, "a map entry is NULL");
          buffer(0);
        }
        return new Column(type, rows, new Bytes(), offsets, columns(type.children(), parts));
      }
      default -> {
        return flat(type, rows);
      }
    }
  }

  private Column flat(DataType type, int rows) throws IOException {
    if (type.width() > 0) {
      Bytes data = new Bytes(buffer((long) type.width() * rows));
      return new Column(type, rows, data, new Bytes(), List.of());
    }
    Bytes offsets = offsets(rows);
    Bytes data = new Bytes(buffer(offsets.getInt(4 * rows)));
    Column column = new Column(type, rows, data, offsets, List.of());
    if (type.kind() != Kind.CHAR) {
      return column;
    }
    Column padded = new Column(type);
    for (int row = 0; row < rows; row++) {
      padded.addFrom(column, row);
    }
    return padded;
  }

  private Bytes offsets(int rows) throws IOException {
    byte[] bytes = buffer(rows == 0 ? 0 : 4L * rows + 4);
    Bytes offsets = new Bytes(rows == 0 ? new byte[4] : bytes);
    int previous = 0;
    for (int row = 0; row <= rows; row++) {
      require(offsets.getInt(4 * row) >= previous, "offsets run backwards");
      previous = offsets.getInt(4 * row);
    }
    return offsets;
  }

  private FieldNode node(int leastRows) throws IOException {
    require(nextNode < header.nodesLength(), "a batch has fewer columns than the table");
    FieldNode node = header.nodes(nextNode++);
    require(leastRows >= 0 && node.length() >= leastRows, "a column is shorter than its parent");
    return node;
  }

  private byte[] buffer(long leastBytes) throws IOException {
    require(nextBuffer < header.buffersLength(), "a batch has too few buffers");
    Buffer buffer = header.buffers(nextBuffer++);
    require(buffer.length() >= leastBytes, "a buffer is too short");
    if (buffer.length() == 0) {
      return new byte[0];
    }
    require(buffer.offset() % 8 == 0, "a buffer is not aligned");
    read(buffer.offset() - bodyPosition);
    return read(buffer.length());
  }

  private byte[] read(long length) throws IOException {
    require(length >= 0 && length <= MAX_BUFFER_BYTES, "a length or offset is out of range");
    bodyPosition += length;
    return in.read((int) length);
  }

  private static boolean isSet(byte[] bits, int index) {
    return (bits[index / 8] >> (index & 7) & 1) != 0;
  }

  private static void require(boolean condition, String problem) throws IOException {
    if (!condition) {
      throw new IOException(problem);
    }
  }
}
