package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.type.Column;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Writes the complete, LZ4-compressed body of an upload request. Between calls it holds only
 * running checksums, so thousands can be open at once if they share their {@link EncodeBuffers}.
 */
public final class BlockEncoder {
  private final Lz4Output frame;
  private final BlockOutput blocks;
  private final FormatEncoder encoder;
  private long rowCount;

  public BlockEncoder(
      WireFormat format, List<Column> columns, OutputStream out, EncodeBuffers buffers) {
    frame = new Lz4Output(out, buffers);
    blocks = new BlockOutput(buffers, frame);
    encoder = FormatEncoder.of(format, columns, blocks, buffers);
  }

  /** The batch can be reused when this returns. Its bytes reach the output by {@link #finish}. */
  public void write(Batch batch) throws IOException {
    encoder.write(batch);
    blocks.flush();
    rowCount += batch.rowCount();
  }

  /** Writes the trailers, and leaves the output open. */
  public void finish() throws IOException {
    encoder.finish();
    blocks.flush();
    frame.finish();
  }

  public long rowCount() {
    return rowCount;
  }
}
