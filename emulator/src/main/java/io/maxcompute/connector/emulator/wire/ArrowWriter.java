package io.maxcompute.connector.emulator.wire;

import com.google.flatbuffers.FlatBufferBuilder;
import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Bytes;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Writes Arrow record batches from the heap, so that the JVM needs no flags. */
final class ArrowWriter implements RowWriter {
  private record Node(int length, int nulls) {}

  private record Span(int offset, int length) {}

  private static final BigInteger LIMB = BigInteger.valueOf(1_000_000_000);

  private final OutputStream out;
  private final boolean extended;
  private final TimeUnits units;
  private final Bytes packed = new Bytes();
  private final Bytes body = new Bytes();
  private final List<Node> nodes = new ArrayList<>();
  private final List<Span> buffers = new ArrayList<>();
  private int bufferStart;

  /** With {@code extended}, timestamps and plain DECIMALs take the forms that lose nothing. */
  ArrowWriter(OutputStream out, boolean extended) {
    this(out, extended, TimeUnits.USUAL);
  }

  ArrowWriter(OutputStream out, boolean extended, TimeUnits units) {
    this.units = units;
    this.out = out;
    this.extended = extended;
  }

  /** Writes an encapsulated message's header; that of no message ends a stream. */
  static void writeHeader(byte[] message, OutputStream out) throws IOException {
    Bytes head = new Bytes();
    head.addInt(-1);
    head.addInt(message.length + (-message.length & 7));
    head.add(message, 0, message.length);
    head.fill(0, -message.length & 7);
    out.write(head.array(), 0, head.size());
  }

  @Override
  public void write(Batch batch) throws IOException {
    write(batch, Codec.NONE);
  }

  /** Compresses each buffer by itself, with LZ4 or zstd. */
  void write(Batch batch, Codec codec) throws IOException {
    body.clear();
    nodes.clear();
    buffers.clear();
    bufferStart = 0;
    batch.columns().forEach(column -> column(column, batch.from(), batch.to()));
    Bytes sent = codec == Codec.NONE ? body : pack(codec);
    writeHeader(message(batch.rows(), codec, sent.size()), out);
    out.write(sent.array(), 0, sent.size());
  }

  /**
   * Puts its length before each buffer, or -1 before one that does not shrink and stays as it is.
   */
  private Bytes pack(Codec codec) throws IOException {
    packed.clear();
    for (int i = 0; i < buffers.size(); i++) {
      Span plain = buffers.get(i);
      int start = packed.size();
      if (plain.length > 0) {
        byte[] frame = codec.frame(body.array(), plain.offset, plain.length);
        if (frame.length < plain.length) {
          packed.addLong(plain.length);
          packed.add(frame, 0, frame.length);
        } else {
          packed.addLong(-1);
          packed.add(body.array(), plain.offset, plain.length);
        }
      }
      buffers.set(i, new Span(start, packed.size() - start));
      packed.fill(0, -packed.size() & 7);
    }
    return packed;
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void finish(String metrics) throws IOException {
    out.close();
  }

  private void column(Column column, int from, int to) {
    validity(column, from, to);
    if (column.type().isWideDecimal()) {
      IntStream.range(from, to).forEach(row -> plainDecimal(Values.get(column, row)));
      endBuffer();
      return;
    }
    switch (column.type().kind()) {
      case BOOLEAN -> {
        bits(from, to, row -> column.getLong(row) != 0);
        endBuffer();
      }
      case TIMESTAMP, TIMESTAMP_NTZ -> {
        if (extended) {
          part(from, to, row -> body.addLong(column.getLong(row)));
          part(from, to, row -> body.addInt((int) column.getSecondLong(row)));
        } else {
          for (int row = from; row < to; row++) {
            body.addLong(
                TimeUnits.count(units.timestamp(), column.getLong(row), column.getSecondLong(row)));
          }
          endBuffer();
        }
      }
      case DATETIME -> {
        for (int row = from; row < to; row++) {
          long millis = column.getLong(row);
          body.addLong(
              TimeUnits.count(
                  units.datetime(),
                  Math.floorDiv(millis, 1000),
                  Math.floorMod(millis, 1000) * 1_000_000L));
        }
        endBuffer();
      }
      case STRUCT -> column.children().forEach(child -> column(child, from, to));
      case ARRAY, MAP -> {
        offsets(column, from, to);
        if (column.type().kind() == DataType.Kind.MAP) {
          nodes.add(new Node(column.offset(to) - column.offset(from), 0));
          endBuffer();
        }
        column.children().forEach(child -> column(child, column.offset(from), column.offset(to)));
      }
      default -> {
        if (column.type().width() == 0) {
          offsets(column, from, to);
        }
        body.add(
            column.data().array(), column.offset(from), column.offset(to) - column.offset(from));
        endBuffer();
      }
    }
  }

  /** A field of a struct that has no NULLs of its own. */
  private void part(int from, int to, IntConsumer addValue) {
    nodes.add(new Node(to - from, 0));
    endBuffer();
    IntStream.range(from, to).forEach(addValue);
    endBuffer();
  }

  /**
   * The service's own layout: a null flag, the sign, the counts of integer and of fraction limbs,
   * then six limbs of nine digits from the least significant, and padding.
   */
  private void plainDecimal(@Nullable Object value) {
    if (!(value instanceof BigDecimal decimal)) {
      // NULL, or nan or inf, whose layout is not known.
      body.addByte(1);
      body.fill(0, ArrowStream.DECIMAL_BYTES - 1);
      return;
    }
    body.addByte(0);
    body.addByte(decimal.signum() < 0 ? 1 : 0);
    body.addByte((decimal.abs().toBigInteger().toString().length() + 8) / 9);
    body.addByte((Math.max(0, decimal.scale()) + 8) / 9);
    BigInteger rest = decimal.abs().movePointRight(18).toBigIntegerExact();
    for (int limb = 0; limb < 6; limb++) {
      body.addInt(rest.mod(LIMB).intValue());
      rest = rest.divide(LIMB);
    }
    body.addInt(0);
  }

  /** Leaves the bitmap out where there is no NULL, as Arrow's C++ writer does. */
  private void validity(Column column, int from, int to) {
    int nulls =
        column.hasNulls() ? (int) IntStream.range(from, to).filter(column::isNull).count() : 0;
    nodes.add(new Node(to - from, nulls));
    if (nulls > 0) {
      bits(from, to, row -> !column.isNull(row));
    }
    endBuffer();
  }

  private void bits(int from, int to, IntPredicate isSet) {
    int start = body.fill(0, (to - from + 7) / 8);
    for (int i = 0; i < to - from; i++) {
      if (isSet.test(from + i)) {
        body.array()[start + i / 8] |= (byte) (1 << (i & 7));
      }
    }
  }

  private void offsets(Column column, int from, int to) {
    int base = column.offset(from);
    for (int row = from; row <= to; row++) {
      body.addInt(column.offset(row) - base);
    }
    endBuffer();
  }

  private void endBuffer() {
    buffers.add(new Span(bufferStart, body.size() - bufferStart));
    body.fill(0, -body.size() & 7);
    bufferStart = body.size();
  }

  private byte[] message(int rows, Codec codec, int bodyLength) {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    RecordBatch.startNodesVector(builder, nodes.size());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(builder, nodes.get(i).length, nodes.get(i).nulls);
    }
    int nodeVector = builder.endVector();
    RecordBatch.startBuffersVector(builder, buffers.size());
    for (int i = buffers.size() - 1; i >= 0; i--) {
      Buffer.createBuffer(builder, buffers.get(i).offset, buffers.get(i).length);
    }
    int bufferVector = builder.endVector();
    int compression =
        codec == Codec.NONE
            ? 0
            : BodyCompression.createBodyCompression(
                builder,
                codec == Codec.ZSTD ? CompressionType.ZSTD : CompressionType.LZ4_FRAME,
                BodyCompressionMethod.BUFFER);
    RecordBatch.startRecordBatch(builder);
    RecordBatch.addCompression(builder, compression);
    RecordBatch.addLength(builder, rows);
    RecordBatch.addNodes(builder, nodeVector);
    RecordBatch.addBuffers(builder, bufferVector);
    int header = RecordBatch.endRecordBatch(builder);
    builder.finish(
        Message.createMessage(
            builder, MetadataVersion.V5, MessageHeader.RecordBatch, header, bodyLength, 0));
    return builder.sizedByteArray();
  }
}
