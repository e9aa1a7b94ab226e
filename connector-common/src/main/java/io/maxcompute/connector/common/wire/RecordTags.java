package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Layout;

/** The field numbers and protobuf wire types of the record format. */
final class RecordTags {
  static final int END_OF_ROW = 33_553_408;
  static final int ROW_COUNT = 33_554_430;
  static final int STREAM_CHECKSUM = 33_554_431;
  static final int METRICS = 1;
  static final int METRICS_CHECKSUM = 33_554_176;

  static final int VARINT = 0;
  private static final int FIXED64 = 1;
  private static final int DELIMITED = 2;
  private static final int FIXED32 = 5;

  private RecordTags() {}

  static int tag(int field, int wireType) {
    return field << 3 | wireType;
  }

  static int wireType(Layout layout) {
    return switch (layout) {
      case BIT, INT8, INT16, INT32, INT64 -> VARINT;
      case FLOAT32 -> FIXED32;
      case FLOAT64 -> FIXED64;
      case DECIMAL128, TIMESTAMP, BYTES, LIST, STRUCT, NONE -> DELIMITED;
    };
  }
}
