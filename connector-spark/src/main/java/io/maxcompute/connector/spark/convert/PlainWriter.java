package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.batch.ColumnWriter;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The values that need no conversion, by Spark's type. One class with a switch, so that the call
 * inlines however many types a row has.
 */
enum PlainWriter implements ValueWriter {
  BOOLEAN,
  BYTE,
  SHORT,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  DATE,
  MICROS,
  TEXT,
  BINARY;

  @Override
  public void writeNonNull(SpecializedGetters from, int index, ColumnWriter to) {
    switch (this) {
      case BOOLEAN -> to.writeBoolean(from.getBoolean(index));
      case BYTE -> to.writeLong(from.getByte(index));
      case SHORT -> to.writeLong(from.getShort(index));
      case INT -> to.writeLong(from.getInt(index));
      case LONG -> to.writeLong(from.getLong(index));
      case FLOAT -> to.writeFloat(from.getFloat(index));
      case DOUBLE -> to.writeDouble(from.getDouble(index));
      case DATE -> to.writeDate(from.getInt(index));
      case MICROS -> to.writeMicros(from.getLong(index));
      case TEXT -> writeText(from, index, to);
      case BINARY -> to.writeBytes(from.getBinary(index));
    }
  }

  private static void writeText(SpecializedGetters from, int index, ColumnWriter to) {
    if (from instanceof UnsafeRow row && row.getBaseObject() instanceof byte[] bytes) {
      // The field is an offset and a length. A UTF8String costs more to make than to copy.
      long field = row.getLong(index);
      long start = row.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET + (field >> 32);
      to.writeBytes(bytes, (int) start, (int) field);
    } else {
      writeText(from.getUTF8String(index), to);
    }
  }

  private static void writeText(UTF8String text, ColumnWriter to) {
    if (text.getBaseObject() instanceof byte[] bytes) {
      to.writeBytes(
          bytes, (int) (text.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET), text.numBytes());
    } else {
      to.writeBytes(text.getBytes());
    }
  }
}
