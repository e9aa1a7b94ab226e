package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import io.maxcompute.connector.common.batch.Layout;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;

/** Matches the schema that opens an Arrow stream with a batch's columns, by name and by type. */
final class ArrowSchema {
  /** Far more than the service allows. It ends a walk over fields that refer to one another. */
  private static final int MOST_FIELDS = 1 << 20;

  private static final int DEEPEST = 200;

  /**
   * One column of the stream.
   *
   * @param position in the batch, or -1 if it is not wanted
   */
  record Sent(int position, int nodes, int buffers) {}

  private int nodes;
  private int buffers;

  private ArrowSchema() {}

  static List<Sent> match(byte[] bytes, int length, List<Column> wanted)
      throws CorruptStreamException {
    try {
      Message message = Message.getRootAsMessage(ByteBuffer.wrap(bytes, 0, length));
      Schema schema = new Schema();
      require(
          message.headerType() == MessageHeader.Schema
              && message.header(schema) != null
              && message.bodyLength() == 0
              && schema.endianness() == Endianness.Little,
          "it does not begin with an Arrow schema");
      return new ArrowSchema().match(schema, wanted);
    } catch (RuntimeException e) {
      // FlatBuffers follows offsets without checking them first.
      throw new CorruptStreamException("an Arrow schema is malformed", e);
    }
  }

  private List<Sent> match(Schema schema, List<Column> wanted) throws CorruptStreamException {
    Map<String, Integer> missing = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 0; i < wanted.size(); i++) {
      missing.put(wanted.get(i).name(), i);
    }
    List<Sent> sent = new ArrayList<>();
    for (int i = 0; i < schema.fieldsLength(); i++) {
      Field field = schema.fields(i);
      int nodesBefore = nodes;
      int buffersBefore = buffers;
      count(field, 0);
      int position = Objects.requireNonNullElse(missing.remove(field.name()), -1);
      if (position >= 0 && !isOfType(field, wanted.get(position).type())) {
        throw new CorruptStreamException(
            "column %s does not come as %s".formatted(field.name(), wanted.get(position).type()));
      }
      sent.add(new Sent(position, nodes - nodesBefore, buffers - buffersBefore));
    }
    require(missing.isEmpty(), "it lacks the columns " + missing.keySet());
    return sent;
  }

  private void count(Field field, int depth) throws CorruptStreamException {
    require(
        ++nodes < MOST_FIELDS && depth < DEEPEST && field.dictionary() == null,
        "an Arrow schema is too large or has a dictionary");
    buffers +=
        switch (field.typeType()) {
          case Type.Struct_ -> 1;
          case Type.Utf8, Type.Binary -> 3;
          default -> 2;
        };
    for (int i = 0; i < field.childrenLength(); i++) {
      count(field.children(i), depth + 1);
    }
  }

  private static boolean isOfType(Field field, McType type) {
    byte tag = field.typeType();
    return switch (type.kind()) {
      case BOOLEAN -> tag == Type.Bool;
      case TINYINT, SMALLINT, INT, BIGINT ->
          tag == Type.Int
              && field.type(new Int()) instanceof Int number
              && number.isSigned()
              && number.bitWidth() == 8 * Layout.of(type).width();
      case FLOAT, DOUBLE ->
          tag == Type.FloatingPoint
              && field.type(new FloatingPoint()) instanceof FloatingPoint number
              && number.precision()
                  == (type.kind() == McType.Kind.FLOAT ? Precision.SINGLE : Precision.DOUBLE);
      case DECIMAL ->
          tag == Type.Decimal
              && !type.isWideDecimal()
              && field.type(new Decimal()) instanceof Decimal number
              && number.bitWidth() == 128
              && number.scale() == type.scale();
      case STRING, VARCHAR, CHAR, JSON, BINARY -> tag == Type.Utf8 || tag == Type.Binary;
      case DATE ->
          tag == Type.Date
              && field.type(new Date()) instanceof Date date
              && date.unit() == DateUnit.DAY;
      case DATETIME -> isTime(field, TimeUnit.MILLISECOND);
      case TIMESTAMP, TIMESTAMP_NTZ -> isTime(field, TimeUnit.MICROSECOND);
      case ARRAY -> tag == Type.List && hasChildren(field, type);
      case MAP ->
          tag == Type.Map && field.childrenLength() == 1 && hasChildren(field.children(0), type);
      case STRUCT -> tag == Type.Struct_ && hasChildren(field, type);
      case UNSUPPORTED -> false;
    };
  }

  private static boolean isTime(Field field, short unit) {
    return field.typeType() == Type.Timestamp
        && field.type(new Timestamp()) instanceof Timestamp time
        && time.unit() == unit;
  }

  private static boolean hasChildren(Field field, McType type) {
    List<Column> children = type.children();
    return field.childrenLength() == children.size()
        && IntStream.range(0, children.size())
            .allMatch(i -> isOfType(field.children(i), children.get(i).type()));
  }
}
