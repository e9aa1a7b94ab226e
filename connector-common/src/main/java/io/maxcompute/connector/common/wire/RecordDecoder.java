package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Bytes;
import io.maxcompute.connector.common.batch.ColumnMemory;
import io.maxcompute.connector.common.batch.Decimal128;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.type.McType;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the record format into columns. Its checksums leave out lengths, counts and null flags,
 * so no declared length is trusted. Memory for a value grows as its bytes arrive.
 */
final class RecordDecoder implements BatchDecoder {
  private static final int BATCH_ROWS = 4096;
  private static final int BATCH_BYTES = 4 << 20;

  /** Well above the service's 200 MB for a row, and well below what an array can index. */
  private static final int MAX_BATCH_BYTES = 512 << 20;

  private static final int PIECE_BYTES = RecordInput.BUFFER_SIZE / 2;

  private final RecordInput in;
  private final RowChecksum checksum;
  private long rowsRead;
  private long batchBytes;
  private boolean ended;
  private @Nullable IOException failure;

  RecordDecoder(InputStream in, DecodeBuffers buffers) {
    buffers.payload = Bytes.ensure(buffers.payload, RecordInput.BUFFER_SIZE);
    buffers.checksummed = Bytes.ensure(buffers.checksummed, RowChecksum.SCRATCH_BYTES);
    this.in = new RecordInput(in, buffers.payload);
    this.checksum = new RowChecksum(buffers.checksummed);
  }

  @Override
  public boolean next(Batch into) throws IOException {
    into.clear();
    if (failure == null && !ended) {
      try {
        fill(into);
      } catch (IOException e) {
        // The rows before the fault are returned first, so that a resumed read makes progress.
        failure = e;
        into.dropIncompleteRow();
      }
    }
    if (failure != null && into.rowCount() == 0) {
      throw failure;
    }
    return into.rowCount() > 0;
  }

  private void fill(Batch into) throws IOException {
    Vector[] vectors = new Vector[into.columns().size()];
    int minRowBytes = 0;
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = into.column(i);
      minRowBytes += vectors[i].memory().minValueBytes();
    }
    batchBytes = 0;
    for (int rows = 1; rows <= BATCH_ROWS && batchBytes < BATCH_BYTES; rows++) {
      long field = readField();
      if (field == RecordTags.ROW_COUNT) {
        // A wrong total shows that rows were lost or repeated, so this batch is not returned.
        into.setRowCount(0);
        readTrailer();
        into.setRowCount(rows - 1);
        return;
      }
      readRow(field, vectors);
      into.setRowCount(rows);
      rowsRead++;
      batchBytes += minRowBytes;
    }
  }

  private void readRow(long firstField, Vector[] vectors) throws IOException {
    long field = firstField;
    for (int i = 0; i < vectors.length; i++) {
      if (field == i + 1) {
        checksum.addInt(i + 1);
        readValue(vectors[i]);
        field = readField();
      } else {
        vectors[i].memory().appendNull();
      }
    }
    require(field == RecordTags.END_OF_ROW, "a row has a column that is unknown or out of order");
    require((int) in.readVarint() == checksum.endRow(), "a row fails its checksum");
  }

  private void readValue(Vector vector) throws IOException {
    ColumnMemory memory = vector.memory();
    switch (memory.layout()) {
      case BIT -> {
        boolean value = in.readFlag();
        checksum.addByte(value ? 1 : 0);
        memory.appendBit(value);
      }
      case INT8 -> memory.appendByte((byte) readInteger(8));
      case INT16 -> memory.appendShort((short) readInteger(16));
      case INT32 -> memory.appendInt((int) readInteger(32));
      case INT64 -> memory.appendLong(readInteger(64));
      case FLOAT32 -> {
        int bits = Bytes.getInt(in.buffer, in.take(4));
        checksum.addInt(bits);
        memory.appendInt(bits);
      }
      case FLOAT64 -> {
        long bits = Bytes.getLong(in.buffer, in.take(8));
        checksum.addLong(bits);
        memory.appendLong(bits);
      }
      case DECIMAL128 -> readDecimal(vector);
      case TIMESTAMP -> readTimestamp(memory);
      case BYTES -> readBytes(memory);
      case LIST -> readList(vector);
      case STRUCT -> readStruct(vector);
      case NONE -> throw unsupported(vector);
    }
  }

  private long readInteger(int bits) throws IOException {
    long value = in.readSigned();
    require(value << (64 - bits) >> (64 - bits) == value, "an integer is too large for its column");
    checksum.addLong(value);
    return value;
  }

  private void readDecimal(Vector vector) throws IOException {
    int length = readSize(Decimal128.MAX_PARSED_LENGTH);
    int at = in.take(length);
    checksum.addBytes(in.buffer, at, length);
    McType type = vector.type();
    if (!Decimal128.append(
        vector.memory(), in.buffer, at, length, type.precision(), type.scale())) {
      throw badDecimal(vector, at, length);
    }
  }

  private CorruptStreamException badDecimal(Vector vector, int at, int length) {
    String text =
        new String(in.buffer, at, Math.min(length, 80), US_ASCII).replaceAll("\\P{Print}", "?");
    return new CorruptStreamException(
        "column " + vector.path() + " holds '" + text + "', which is no " + vector.type());
  }

  private static CorruptStreamException unsupported(Vector vector) {
    return new CorruptStreamException(
        "column " + vector.path() + " holds a value of the unsupported type " + vector.type());
  }

  private void readTimestamp(ColumnMemory memory) throws IOException {
    long seconds = readInteger(64);
    int nanos = (int) in.readSigned();
    checksum.addInt(nanos);
    memory.appendTimestamp(
        seconds + Math.floorDiv(nanos, 1_000_000_000), Math.floorMod(nanos, 1_000_000_000));
  }

  private void readBytes(ColumnMemory memory) throws IOException {
    int rest = readSize(MAX_BATCH_BYTES - batchBytes);
    batchBytes += rest;
    while (rest > 0) {
      int piece = Math.min(rest, PIECE_BYTES);
      int at = in.take(piece);
      checksum.addBytes(in.buffer, at, piece);
      memory.addBytes(in.buffer, at, piece);
      rest -= piece;
    }
    memory.endBytes();
  }

  private void readList(Vector vector) throws IOException {
    int entries = readEntries(vector.element());
    if (vector.type().kind() == McType.Kind.MAP) {
      require(vector.key().nullCount() == 0, "a map key is NULL");
      require(readEntries(vector.value()) == entries, "a map has not as many values as keys");
    }
    vector.memory().endNested();
  }

  private int readEntries(Vector child) throws IOException {
    int entries = readSize(MAX_BATCH_BYTES);
    batchBytes += (long) entries * child.memory().minValueBytes();
    require(batchBytes <= MAX_BATCH_BYTES, "a length is out of range");
    for (int i = 0; i < entries; i++) {
      readNullable(child);
    }
    return entries;
  }

  private void readStruct(Vector vector) throws IOException {
    for (int i = 0; i < vector.memory().childCount(); i++) {
      readNullable(vector.field(i));
    }
    vector.memory().endNested();
  }

  private void readNullable(Vector vector) throws IOException {
    if (in.readFlag()) {
      vector.memory().appendNull();
    } else {
      readValue(vector);
    }
  }

  private void readTrailer() throws IOException {
    require(in.readSigned() == rowsRead, "its row count is not the number of rows received");
    int ofAllRows = checksum.ofAllRows();
    long field = readField();
    if (field == RecordTags.METRICS) {
      checksum.addInt(RecordTags.METRICS);
      for (int rest = readSize(MAX_BATCH_BYTES); rest > 0; rest--) {
        checksum.addByte(in.buffer[in.take(1)]);
      }
      field = readField();
    }
    if (field == RecordTags.METRICS_CHECKSUM) {
      require((int) in.readVarint() == checksum.endRow(), "its metrics fail their checksum");
      field = readField();
    }
    require(
        field == RecordTags.STREAM_CHECKSUM && (int) in.readVarint() == ofAllRows,
        "it fails its final checksum");
    require(in.atEnd(), "bytes follow its end");
    ended = true;
  }

  private long readField() throws IOException {
    return in.readVarint() >>> 3;
  }

  private int readSize(long max) throws IOException {
    long size = in.readVarint();
    require(size >= 0 && size <= max, "a length is out of range");
    return (int) size;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
