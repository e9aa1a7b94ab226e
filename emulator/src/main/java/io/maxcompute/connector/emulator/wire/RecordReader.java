package io.maxcompute.connector.emulator.wire;

import io.maxcompute.connector.emulator.data.BadValueException;
import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.BatchBuilder;
import io.maxcompute.connector.emulator.data.Bytes;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.Decimals;
import io.maxcompute.connector.emulator.data.Field;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the record format, and insists on its trailer. */
final class RecordReader {
  private static final int MAX_ROW_BYTES = 200 << 20;

  private final InputStream in;
  private final List<Field> fields;
  private final int[] tags;
  private final BatchBuilder batch;
  private final RecordChecksum checksum = new RecordChecksum();
  private final Bytes covered = checksum.covered;
  private final byte[] buffer = new byte[1 << 16];
  private int position;
  private int limit;

  /** Held back until the row's checksum shows that the value is what the client sent. */
  private @Nullable BadValueException badValue;

  RecordReader(InputStream in, List<Field> fields, Consumer<Batch> sink) {
    this.in = in;
    this.fields = fields;
    this.tags =
        IntStream.range(0, fields.size())
            .map(i -> RecordTags.of(i, fields.get(i).type()))
            .toArray();
    this.batch = new BatchBuilder(fields, sink);
  }

  void readAll() throws IOException {
    long rows = 0;
    for (long tag = varint(); tag != RecordTags.ROW_COUNT; tag = varint()) {
      row(tag);
      rows++;
    }
    if (signed() != rows) {
      throw Format.corrupted("row count");
    }
    if (varint() != RecordTags.STREAM_CHECKSUM || (int) varint() != checksum.ofStream()) {
      throw Format.corrupted("stream checksum");
    }
    if (position < limit || in.read() >= 0) {
      throw new IOException("bytes follow the trailer");
    }
    batch.flush();
  }

  private void row(long firstTag) throws IOException {
    int previous = -1;
    for (long tag = firstTag; tag != RecordTags.END_OF_ROW; tag = varint()) {
      int index = (int) (tag >> 3) - 1;
      if (index <= previous || index >= tags.length || tag != tags[index]) {
        throw new IOException("unexpected tag " + tag);
      }
      previous = index;
      covered.addInt(index + 1);
      value(batch.column(index), fields.get(index));
    }
    if ((int) varint() != checksum.endRow()) {
      throw Format.corrupted("row checksum");
    }
    if (badValue != null) {
      throw badValue;
    }
    batch.endRow();
  }

  private void value(Column column, Field field) throws IOException {
    try {
      switch (column.type().kind()) {
        case BOOLEAN -> {
          int value = flag() ? 1 : 0;
          covered.addByte(value);
          column.addLong(value);
        }
        case TINYINT, SMALLINT, INT, BIGINT, DATE, DATETIME -> {
          long value = signed();
          covered.addLong(value);
          column.addExact(value);
        }
        case FLOAT -> column.addLong(covered.getInt(raw(4)));
        case DOUBLE -> column.addLong(covered.getLong(raw(8)));
        case STRING, VARCHAR, CHAR, JSON, BINARY -> {
          int start = raw(length());
          column.addBytes(covered.array(), start, covered.size() - start);
        }
        case DECIMAL -> {
          int start = raw(length());
          Decimals.addText(column, covered.array(), start, covered.size() - start);
        }
        case TIMESTAMP, TIMESTAMP_NTZ -> {
          long seconds = signed();
          int nanos = (int) signed();
          covered.addLong(seconds);
          covered.addInt(nanos);
          column.addLongs(seconds, nanos);
        }
        case ARRAY, MAP -> collection(column, field);
        case STRUCT -> {
          for (Column child : column.children()) {
            flagged(child, field);
          }
          column.endNested();
        }
      }
    } catch (BadValueException e) {
      badValue = e.in(field);
    }
  }

  private void collection(Column column, Field field) throws IOException {
    int expected = -1;
    for (Column child : column.children()) {
      int count = length();
      if (expected >= 0 && count != expected) {
        throw new IOException("a map has " + expected + " keys and " + count + " values");
      }
      expected = count;
      for (int i = 0; i < count; i++) {
        flagged(child, field);
      }
    }
    column.endNested();
  }

  private void flagged(Column column, Field field) throws IOException {
    if (flag()) {
      column.addNull();
    } else {
      value(column, field);
    }
  }

  private boolean flag() throws IOException {
    int flag = next();
    if (flag != 0 && flag != 1) {
      throw new IOException("a flag is " + flag);
    }
    return flag == 1;
  }

  private int length() throws IOException {
    long length = varint();
    if (length < 0 || length > MAX_ROW_BYTES - covered.size()) {
      throw new IOException("a length of " + length + " exceeds the limit of a row");
    }
    return (int) length;
  }

  /** Moves bytes into what the checksum covers, and returns where they start there. */
  private int raw(int length) throws IOException {
    int start = covered.size();
    while (length > 0) {
      if (position == limit) {
        refill();
      }
      int count = Math.min(length, limit - position);
      covered.add(buffer, position, count);
      position += count;
      length -= count;
    }
    return start;
  }

  private long signed() throws IOException {
    long value = varint();
    return value >>> 1 ^ -(value & 1);
  }

  private long varint() throws IOException {
    long value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      int b = next();
      value |= (long) (b & 0x7f) << shift;
      if (b >= 0) {
        return value;
      }
    }
    throw new IOException("a varint is too long");
  }

  private int next() throws IOException {
    if (position == limit) {
      refill();
    }
    return buffer[position++];
  }

  private void refill() throws IOException {
    position = 0;
    limit = in.readNBytes(buffer, 0, buffer.length);
    if (limit == 0) {
      throw new EOFException("the stream ends before its trailer");
    }
  }
}
