package io.maxcompute.connector.emulator.wire;

import io.maxcompute.connector.emulator.data.DataType;

/** The field numbers and wire types of the record format. */
final class RecordTags {
  static final int END_OF_ROW = 33_553_408 << 3;
  static final int ROW_COUNT = 33_554_430 << 3;
  static final int METRICS = (1 << 3) | 2;
  static final int METRICS_CHECKSUM = 33_554_176 << 3;
  static final int STREAM_CHECKSUM = 33_554_431 << 3;

  private RecordTags() {}

  static int of(int position, DataType type) {
    int wireType =
        switch (type.kind()) {
          case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DATE, DATETIME -> 0;
          case DOUBLE -> 1;
          case FLOAT -> 5;
          default -> 2;
        };
    return (position + 1) << 3 | wireType;
  }
}
