package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Columns and rows of plain values. STRING and BINARY values are ByteBuffers, which compare by
 * content and can hold any bytes.
 */
record Sample(List<Column> columns, List<List<Object>> rows) {
  /** Our encoder's body for the rows, written in batches of the given size. */
  byte[] encode(WireFormat format, Compression compression, int batchRows) throws IOException {
    return transcode(spool(format, batchRows), format, format, compression);
  }

  byte[] spool(WireFormat format, int batchRows) throws IOException {
    ByteArrayOutputStream spool = new ByteArrayOutputStream();
    BlockEncoder encoder = new BlockEncoder(format, columns, spool, new EncodeBuffers());
    BatchBuilder builder = new BatchBuilder(columns, 16 << 20);
    for (List<Object> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        builder.column(i).writeObject(unwrap(row.get(i)));
      }
      builder.endRow();
      if (builder.rowCount() == batchRows) {
        encoder.write(builder.batch());
        builder.reset();
      }
    }
    encoder.write(builder.batch());
    encoder.finish();
    assertThat(encoder.rowCount()).isEqualTo(rows.size());
    return spool.toByteArray();
  }

  byte[] transcode(byte[] spooled, WireFormat from, WireFormat to, Compression compression)
      throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    Transcoder.copy(new ByteArrayInputStream(spooled), from, columns, to, compression, body);
    return body.toByteArray();
  }

  List<List<Object>> decode(WireFormat format, Compression compression, byte[] body)
      throws IOException {
    List<List<Object>> decoded = new ArrayList<>();
    decodeInto(decoded, format, compression, new ByteArrayInputStream(body));
    return decoded;
  }

  /** Leaves the rows handed out before a failure in {@code decoded}. */
  void decodeInto(
      List<List<Object>> decoded, WireFormat format, Compression compression, InputStream body)
      throws IOException {
    Batch batch = new Batch(columns);
    try (BatchDecoder decoder =
        BatchDecoder.open(format, format.contentEncoding(compression), body, columns)) {
      while (decoder.next(batch)) {
        assertThat(batch.rowCount()).isPositive();
        decoded.addAll(rowsOf(batch));
      }
    }
  }

  static List<List<Object>> rowsOf(Batch batch) {
    return IntStream.range(0, batch.rowCount())
        .mapToObj(
            row ->
                IntStream.range(0, batch.columns().size())
                    .mapToObj(i -> value(batch.column(i), row))
                    .toList())
        .toList();
  }

  private static Object value(Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (vector.type().kind()) {
      case STRING, BINARY -> ByteBuffer.wrap(vector.getBytes(row));
      case ARRAY -> entries(vector, vector.element(), row);
      case MAP -> zip(entries(vector, vector.key(), row), entries(vector, vector.value(), row));
      case STRUCT ->
          IntStream.range(0, vector.type().fields().size())
              .mapToObj(i -> value(vector.field(i), row))
              .toList();
      default -> vector.get(row);
    };
  }

  private static List<Object> entries(Vector parent, Vector child, int row) {
    return IntStream.range(0, parent.length(row))
        .mapToObj(i -> value(child, parent.offset(row) + i))
        .toList();
  }

  static Map<Object, Object> zip(List<?> keys, List<?> values) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      map.put(keys.get(i), values.get(i));
    }
    return map;
  }

  static Map<Object, Object> convert(
      Map<?, ?> map, Function<Object, Object> key, Function<Object, Object> value) {
    return zip(map.keySet().stream().map(key).toList(), map.values().stream().map(value).toList());
  }

  private static Object unwrap(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Sample::unwrap).toList();
    }
    if (value instanceof Map<?, ?> map) {
      return convert(map, Sample::unwrap, Sample::unwrap);
    }
    return value instanceof ByteBuffer bytes ? bytes.array() : value;
  }
}
