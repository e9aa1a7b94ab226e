package io.maxcompute.connector.emulator.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Bytes;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.Decimals;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Writes the record format. */
final class RecordWriter implements RowWriter {
  private final OutputStream out;
  private final Bytes buffer = new Bytes();
  private final RecordChecksum checksum = new RecordChecksum();
  private final Bytes covered = checksum.covered;
  private long rows;

  RecordWriter(OutputStream out) {
    this.out = out;
  }

  @Override
  public void write(Batch batch) throws IOException {
    Column[] columns = batch.columns().toArray(new Column[0]);
    int[] tags = new int[columns.length];
    Arrays.setAll(tags, i -> RecordTags.of(i, columns[i].type()));
    for (int row = batch.from(); row < batch.to(); row++) {
      for (int i = 0; i < columns.length; i++) {
        if (!columns[i].isNull(row)) {
          varint(tags[i]);
          covered.addInt(i + 1);
          value(columns[i], row);
        }
      }
      varint(RecordTags.END_OF_ROW);
      varint(Integer.toUnsignedLong(checksum.endRow()));
      if (buffer.size() >= 1 << 16) {
        drain();
      }
    }
    rows += batch.rows();
  }

  @Override
  public void flush() throws IOException {
    drain();
    out.flush();
  }

  @Override
  public void finish(String metrics) throws IOException {
    varint(RecordTags.ROW_COUNT);
    signed(rows);
    if (!metrics.isEmpty()) {
      byte[] text = metrics.getBytes(UTF_8);
      varint(RecordTags.METRICS);
      varint(text.length);
      buffer.add(text, 0, text.length);
      covered.addInt(RecordTags.METRICS >> 3);
      covered.add(text, 0, text.length);
      varint(RecordTags.METRICS_CHECKSUM);
      varint(Integer.toUnsignedLong(checksum.ofCovered()));
    }
    varint(RecordTags.STREAM_CHECKSUM);
    varint(Integer.toUnsignedLong(checksum.ofStream()));
    drain();
    out.close();
  }

  private void value(Column column, int row) {
    switch (column.type().kind()) {
      case TINYINT, SMALLINT, INT, BIGINT, DATE, DATETIME -> {
        signed(column.getLong(row));
        covered.addLong(column.getLong(row));
      }
      case BOOLEAN, FLOAT, DOUBLE -> raw(column, row);
      case STRING, VARCHAR, CHAR, JSON, BINARY -> {
        varint(column.length(row));
        raw(column, row);
      }
      case DECIMAL -> {
        int start = covered.size();
        Decimals.writeText(column, row, covered);
        varint(covered.size() - start);
        buffer.add(covered.array(), start, covered.size() - start);
      }
      case TIMESTAMP, TIMESTAMP_NTZ -> {
        signed(column.getLong(row));
        signed(column.getSecondLong(row));
        covered.addLong(column.getLong(row));
        covered.addInt((int) column.getSecondLong(row));
      }
      case ARRAY, MAP -> {
        for (Column child : column.children()) {
          varint(column.length(row));
          for (int i = column.offset(row); i < column.offset(row + 1); i++) {
            flagged(child, i);
          }
        }
      }
      case STRUCT -> column.children().forEach(child -> flagged(child, row));
    }
  }

  private void flagged(Column column, int row) {
    buffer.addByte(column.isNull(row) ? 1 : 0);
    if (!column.isNull(row)) {
      value(column, row);
    }
  }

  private void raw(Column column, int row) {
    int offset = column.offset(row);
    int length = column.length(row);
    buffer.add(column.data().array(), offset, length);
    covered.add(column.data().array(), offset, length);
  }

  private void signed(long value) {
    varint(value << 1 ^ value >> 63);
  }

  private void varint(long value) {
    for (; (value & ~0x7fL) != 0; value >>>= 7) {
      buffer.addByte((int) value | 0x80);
    }
    buffer.addByte((int) value);
  }

  private void drain() throws IOException {
    out.write(buffer.array(), 0, buffer.size());
    buffer.clear();
  }
}
