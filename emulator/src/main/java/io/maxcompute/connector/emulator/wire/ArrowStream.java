package io.maxcompute.connector.emulator.wire;

import com.google.flatbuffers.FlatBufferBuilder;
import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.FixedSizeBinary;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;

/** An ordinary Arrow IPC stream, schema first, as a table's preview and the Storage API have it. */
public final class ArrowStream {
  static final int DECIMAL_BYTES = 32;

  private static final List<Field> TIMESTAMP_PARTS =
      List.of(new Field("sec", DataType.of(Kind.BIGINT)), new Field("nano", DataType.of(Kind.INT)));

  /** One of Arrow's types: its tag, and where its table is. */
  private record ArrowType(byte tag, int table) {}

  private final FlatBufferBuilder builder = new FlatBufferBuilder();

  private final OutputStream out;
  private final boolean extended;
  private final TimeUnits units;
  private final ArrowWriter writer;

  private ArrowStream(OutputStream out, boolean extended, TimeUnits units) {
    this.out = out;
    this.extended = extended;
    this.units = units;
    writer = new ArrowWriter(out, extended, units);
  }

  /** Writes a whole preview. */
  public static void write(List<Field> fields, Rows rows, OutputStream out) throws IOException {
    ArrowStream stream = new ArrowStream(out, true, TimeUnits.USUAL);
    ArrowWriter.writeHeader(stream.schema(fields), out);
    for (Batch batch : rows.read()) {
      stream.add(batch, Codec.NONE);
    }
    stream.end();
  }

  /** Begins a stream whose times are plain counts. */
  public static ArrowStream begin(List<Field> fields, TimeUnits units, OutputStream out)
      throws IOException {
    ArrowStream stream = new ArrowStream(out, false, units);
    ArrowWriter.writeHeader(stream.schema(fields), out);
    return stream;
  }

  public void add(Batch batch, Codec buffers) throws IOException {
    writer.write(batch, buffers);
  }

  public void end() throws IOException {
    ArrowWriter.writeHeader(new byte[0], out);
  }

  private byte[] schema(List<Field> fields) {
    int vector = Schema.createFieldsVector(builder, fields(fields));
    Schema.startSchema(builder);
    Schema.addFields(builder, vector);
    int schema = Schema.endSchema(builder);
    builder.finish(
        Message.createMessage(builder, MetadataVersion.V5, MessageHeader.Schema, schema, 0, 0));
    return builder.sizedByteArray();
  }

  private int[] fields(List<Field> fields) {
    return fields.stream().mapToInt(this::field).toArray();
  }

  private int field(Field field) {
    DataType type = field.type();
    List<Field> children =
        switch (type.kind()) {
          case TIMESTAMP, TIMESTAMP_NTZ -> extended ? TIMESTAMP_PARTS : List.of();
          case MAP ->
              List.of(
                  new Field(
                      "entries",
                      DataType.struct(
                          List.of(
                              new Field("key", type.child(0), false, ""),
                              new Field("value", type.child(1)))),
                      false,
                      ""));
          default -> type.children();
        };
    int parts = org.apache.arrow.flatbuf.Field.createChildrenVector(builder, fields(children));
    int name = builder.createString(field.name());
    ArrowType arrow = type(type);
    return org.apache.arrow.flatbuf.Field.createField(
        builder, name, field.nullable(), arrow.tag, arrow.table, 0, parts, 0);
  }

  private ArrowType type(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> withoutParameters(Type.Bool);
      case TINYINT, SMALLINT, INT, BIGINT ->
          new ArrowType(Type.Int, Int.createInt(builder, 8 * type.width(), true));
      case FLOAT, DOUBLE ->
          new ArrowType(
              Type.FloatingPoint,
              FloatingPoint.createFloatingPoint(
                  builder, type.kind() == Kind.FLOAT ? Precision.SINGLE : Precision.DOUBLE));
      case DECIMAL ->
          type.size() == 0
              ? new ArrowType(
                  Type.FixedSizeBinary,
                  FixedSizeBinary.createFixedSizeBinary(builder, DECIMAL_BYTES))
              : new ArrowType(
                  Type.Decimal, Decimal.createDecimal(builder, type.size(), type.scale(), 128));
      case STRING, VARCHAR, CHAR, JSON -> withoutParameters(Type.Utf8);
      case BINARY -> withoutParameters(Type.Binary);
      case DATE -> new ArrowType(Type.Date, Date.createDate(builder, DateUnit.DAY));
      case DATETIME -> time(units.datetime());
      case TIMESTAMP, TIMESTAMP_NTZ ->
          extended ? withoutParameters(Type.Struct_) : time(units.timestamp());
      case STRUCT -> withoutParameters(Type.Struct_);
      case ARRAY -> withoutParameters(Type.List);
      case MAP -> withoutParameters(Type.Map);
    };
  }

  private ArrowType time(java.util.concurrent.TimeUnit unit) {
    short code =
        switch (unit) {
          case NANOSECONDS -> TimeUnit.NANOSECOND;
          case MICROSECONDS -> TimeUnit.MICROSECOND;
          case MILLISECONDS -> TimeUnit.MILLISECOND;
          default -> TimeUnit.SECOND;
        };
    return new ArrowType(Type.Timestamp, Timestamp.createTimestamp(builder, code, 0));
  }

  private ArrowType withoutParameters(byte tag) {
    builder.startTable(0);
    return new ArrowType(tag, builder.endTable());
  }
}
