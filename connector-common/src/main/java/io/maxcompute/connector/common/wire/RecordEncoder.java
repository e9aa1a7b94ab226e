package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Bytes;
import io.maxcompute.connector.common.batch.Decimal128;
import io.maxcompute.connector.common.batch.Vector;
import java.io.IOException;

/** Encodes rows in the record format, byte for byte as the vendor's writer does. */
final class RecordEncoder implements FormatEncoder {
  private final BlockOutput out;
  private final RowChecksum checksum;
  private final byte[] decimalText = new byte[Decimal128.MAX_PRINTED_LENGTH];
  private long rows;

  RecordEncoder(BlockOutput out, EncodeBuffers buffers) {
    buffers.checksummed = Bytes.ensure(buffers.checksummed, RowChecksum.SCRATCH_BYTES);
    this.out = out;
    this.checksum = new RowChecksum(buffers.checksummed);
  }

  @Override
  public void write(Batch batch) throws IOException {
    Vector[] vectors = new Vector[batch.columns().size()];
    int[] tags = new int[vectors.length];
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = batch.column(i);
      tags[i] = RecordTags.tag(i + 1, RecordTags.wireType(vectors[i].memory().layout()));
    }
    for (int row = 0; row < batch.rowCount(); row++) {
      writeRow(vectors, tags, row);
    }
  }

  private void writeRow(Vector[] vectors, int[] tags, int row) throws IOException {
    for (int i = 0; i < vectors.length; i++) {
      if (!vectors[i].isNull(row)) {
        checksum.addInt(i + 1);
        out.writeVarint(tags[i]);
        writeValue(vectors[i], row);
      }
    }
    writeChecksum(RecordTags.END_OF_ROW, checksum.endRow());
    rows++;
  }

  private void writeValue(Vector vector, int row) throws IOException {
    switch (vector.memory().layout()) {
      case BIT -> {
        int value = vector.getBoolean(row) ? 1 : 0;
        checksum.addByte(value);
        out.writeByte(value);
      }
      case INT8, INT16, INT32, INT64 -> writeInteger(vector.getLong(row));
      case FLOAT32 -> {
        int bits = Float.floatToRawIntBits(vector.getFloat(row));
        checksum.addInt(bits);
        out.writeInt(bits);
      }
      case FLOAT64 -> {
        long bits = Double.doubleToRawLongBits(vector.getDouble(row));
        checksum.addLong(bits);
        out.writeLong(bits);
      }
      case DECIMAL128 -> writeDecimal(vector, row);
      case TIMESTAMP -> {
        writeInteger(vector.getSeconds(row));
        checksum.addInt(vector.getNanos(row));
        out.writeSigned(vector.getNanos(row));
      }
      case BYTES -> writeBytes(vector.bytes(), vector.offset(row), vector.length(row));
      case LIST -> writeList(vector, row);
      case STRUCT -> writeStruct(vector, row);
      case NONE -> throw new IllegalStateException("An unsupported type can hold only NULL");
    }
  }

  private void writeInteger(long value) throws IOException {
    checksum.addLong(value);
    out.writeSigned(value);
  }

  private void writeDecimal(Vector vector, int row) throws IOException {
    int start =
        Decimal128.print(
            vector.getUnscaledHigh(row),
            vector.getUnscaledLong(row),
            vector.type().scale(),
            decimalText,
            decimalText.length);
    writeBytes(decimalText, start, decimalText.length - start);
  }

  private void writeBytes(byte[] bytes, int offset, int length) throws IOException {
    checksum.addBytes(bytes, offset, length);
    out.writeVarint(length);
    out.write(bytes, offset, length);
  }

  /** An array is one counted run of values, and a map is two: its keys, then its values. */
  private void writeList(Vector vector, int row) throws IOException {
    int first = vector.offset(row);
    int entries = vector.length(row);
    for (int child = 0; child < vector.memory().childCount(); child++) {
      out.writeVarint(entries);
      for (int i = 0; i < entries; i++) {
        writeNullable(vector.field(child), first + i);
      }
    }
  }

  private void writeStruct(Vector vector, int row) throws IOException {
    for (int i = 0; i < vector.memory().childCount(); i++) {
      writeNullable(vector.field(i), row);
    }
  }

  private void writeNullable(Vector vector, int row) throws IOException {
    boolean isNull = vector.isNull(row);
    out.writeByte(isNull ? 1 : 0);
    if (!isNull) {
      writeValue(vector, row);
    }
  }

  @Override
  public void finish() throws IOException {
    out.writeVarint(RecordTags.tag(RecordTags.ROW_COUNT, RecordTags.VARINT));
    out.writeSigned(rows);
    writeChecksum(RecordTags.STREAM_CHECKSUM, checksum.ofAllRows());
  }

  private void writeChecksum(int field, int crc) throws IOException {
    out.writeVarint(RecordTags.tag(field, RecordTags.VARINT));
    out.writeVarint(Integer.toUnsignedLong(crc));
  }
}
