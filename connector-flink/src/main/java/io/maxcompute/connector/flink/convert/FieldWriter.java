package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.McType;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Copies one field or element into its column. One final class with a switch, so that the call
 * inlines however many types a row has.
 */
final class FieldWriter {
  private final LogicalTypeRoot root;
  private final int precision;
  private final int scale;
  private final @Nullable ZoneId wallClockZone;
  private final FieldWriter[] children;
  private final int[] structFields;
  private byte[] scratch = new byte[0];

  FieldWriter(LogicalType declared, McType stored, ZoneId zone) {
    root = declared.getTypeRoot();
    if (declared instanceof DecimalType number) {
      precision = number.getPrecision();
      scale = number.getScale();
    } else {
      precision = declared.is(LogicalTypeFamily.TIMESTAMP) ? FlinkTypes.timePrecision(declared) : 0;
      scale = 0;
    }
    wallClockZone =
        declared instanceof TimestampType && stored.kind() != McType.Kind.TIMESTAMP_NTZ
            ? zone
            : null;
    structFields =
        declared instanceof RowType row
            ? row.getFieldNames().stream()
                .mapToInt(name -> Columns.indexOf(stored.fields(), name))
                .toArray()
            : IntStream.range(0, declared.getChildren().size()).toArray();
    children = new FieldWriter[structFields.length];
    for (int i = 0; i < children.length; i++) {
      children[i] =
          new FieldWriter(
              declared.getChildren().get(i), stored.children().get(structFields[i]).type(), zone);
    }
  }

  void write(RowData row, int field, ColumnWriter out) {
    if (row.isNullAt(field)) {
      out.writeNull();
      return;
    }
    switch (root) {
      case BOOLEAN -> out.writeBoolean(row.getBoolean(field));
      case TINYINT -> out.writeLong(row.getByte(field));
      case SMALLINT -> out.writeLong(row.getShort(field));
      case INTEGER -> out.writeLong(row.getInt(field));
      case BIGINT -> out.writeLong(row.getLong(field));
      case FLOAT -> out.writeFloat(row.getFloat(field));
      case DOUBLE -> out.writeDouble(row.getDouble(field));
      case DATE -> out.writeDate(row.getInt(field));
      case DECIMAL -> writeDecimal(row.getDecimal(field, precision, scale), out);
      case CHAR, VARCHAR -> writeText(row.getString(field), out);
      case BINARY, VARBINARY -> out.writeBytes(row.getBinary(field));
      case ARRAY -> writeArray(row.getArray(field), out);
      case MAP -> writeMap(row.getMap(field), out);
      case ROW -> writeStruct(row.getRow(field, children.length), out);
      default -> writeTime(row.getTimestamp(field, precision), out);
    }
  }

  private void writeAll(ArrayData array, ColumnWriter out) {
    for (int i = 0; i < array.size(); i++) {
      if (array.isNullAt(i)) {
        out.writeNull();
        continue;
      }
      switch (root) {
        case BOOLEAN -> out.writeBoolean(array.getBoolean(i));
        case TINYINT -> out.writeLong(array.getByte(i));
        case SMALLINT -> out.writeLong(array.getShort(i));
        case INTEGER -> out.writeLong(array.getInt(i));
        case BIGINT -> out.writeLong(array.getLong(i));
        case FLOAT -> out.writeFloat(array.getFloat(i));
        case DOUBLE -> out.writeDouble(array.getDouble(i));
        case DATE -> out.writeDate(array.getInt(i));
        case DECIMAL -> writeDecimal(array.getDecimal(i, precision, scale), out);
        case CHAR, VARCHAR -> writeText(array.getString(i), out);
        case BINARY, VARBINARY -> out.writeBytes(array.getBinary(i));
        case ARRAY -> writeArray(array.getArray(i), out);
        case MAP -> writeMap(array.getMap(i), out);
        case ROW -> writeStruct(array.getRow(i, children.length), out);
        default -> writeTime(array.getTimestamp(i, precision), out);
      }
    }
  }

  private static void writeDecimal(DecimalData value, ColumnWriter out) {
    if (value.isCompact()) {
      out.writeDecimal(value.toUnscaledLong(), value.scale());
    } else {
      out.writeDecimal(value.toBigDecimal());
    }
  }

  /** Takes the bytes from where they lie; {@code toBytes} would make an array for each value. */
  private void writeText(StringData value, ColumnWriter out) {
    BinaryStringData text = (BinaryStringData) value;
    if (text.getBinarySection() == null) {
      // Flink's own encoding would turn half a surrogate pair into '?'.
      out.writeString(text.toString());
      return;
    }
    MemorySegment[] segments = text.getSegments();
    int length = text.getSizeInBytes();
    if (segments.length != 1) {
      out.writeBytes(text.toBytes());
    } else if (segments[0].isOffHeap()) {
      scratch = scratch.length < length ? new byte[length] : scratch;
      segments[0].get(text.getOffset(), scratch, 0, length);
      out.writeBytes(scratch, 0, length);
    } else {
      out.writeBytes(segments[0].getArray(), text.getOffset(), length);
    }
  }

  private void writeTime(TimestampData value, ColumnWriter out) {
    long seconds = Math.floorDiv(value.getMillisecond(), 1000);
    if (wallClockZone != null) {
      LocalDateTime wallClock = value.toLocalDateTime();
      List<ZoneOffset> offsets = wallClockZone.getRules().getValidOffsets(wallClock);
      if (offsets.isEmpty()) {
        throw out.badValue(
            wallClock,
            "clocks in " + wallClockZone + " skip that time. Check 'table.local-time-zone'");
      }
      seconds -= offsets.get(0).getTotalSeconds();
    }
    out.writeTimestamp(
        seconds,
        Math.floorMod(value.getMillisecond(), 1000) * 1_000_000 + value.getNanoOfMillisecond());
  }

  private void writeArray(ArrayData array, ColumnWriter out) {
    out.begin();
    children[0].writeAll(array, out.element());
    out.end();
  }

  private void writeMap(MapData map, ColumnWriter out) {
    out.begin();
    children[0].writeAll(map.keyArray(), out.key());
    children[1].writeAll(map.valueArray(), out.value());
    out.end();
  }

  private void writeStruct(RowData struct, ColumnWriter out) {
    out.begin();
    for (int i = 0; i < children.length; i++) {
      children[i].write(struct, i, out.field(structFields[i]));
    }
    out.end();
  }
}
