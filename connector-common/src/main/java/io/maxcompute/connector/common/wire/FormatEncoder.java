package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.type.Column;
import java.io.IOException;
import java.util.List;

/** Turns batches into the uncompressed bytes of one wire format. */
interface FormatEncoder {
  static FormatEncoder of(
      WireFormat format, List<Column> columns, BlockOutput out, EncodeBuffers buffers) {
    format.requireCarries(columns);
    return format == WireFormat.ARROW ? new ArrowEncoder(out) : new RecordEncoder(out, buffers);
  }

  void write(Batch batch) throws IOException;

  void finish() throws IOException;
}
