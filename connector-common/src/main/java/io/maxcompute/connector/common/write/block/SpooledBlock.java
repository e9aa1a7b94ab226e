package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.BlockEncoder;
import io.maxcompute.connector.common.wire.EncodeBuffers;
import io.maxcompute.connector.common.wire.Transcoder;
import io.maxcompute.connector.common.wire.WireFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The rows of one block, encoded and compressed into a spool. */
public final class SpooledBlock {
  private static final long MAX_BYTES = 100L << 30;

  final WireFormat format;
  final List<Column> columns;
  private final Spool.Body body;
  private final BlockEncoder encoder;

  SpooledBlock(WireFormat format, List<Column> columns, Spool spool, EncodeBuffers buffers) {
    this.format = format;
    this.columns = columns;
    body = spool.newBody();
    encoder = new BlockEncoder(format, columns, body, buffers);
  }

  void add(Batch batch) {
    try {
      encoder.write(batch);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (body.length() > MAX_BYTES) {
      throw new MaxComputeException(
          "Cannot write over 100 GB from one task: that is the most a block holds. Use more tasks.");
    }
  }

  SpooledBlock finish() {
    try {
      encoder.finish();
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long rows() {
    return encoder.rowCount();
  }

  /** The compressed size, once the block is finished. */
  public long bytes() {
    return body.length();
  }

  public BatchDecoder decode() throws IOException {
    return BatchDecoder.open(format, format.contentEncoding(Compression.LZ4), body.open(), columns);
  }

  public void writeTo(OutputStream out, WireFormat wireFormat, Compression compression)
      throws IOException {
    Transcoder.copy(body.open(), format, columns, wireFormat, compression, out);
  }
}
