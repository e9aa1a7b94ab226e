package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.BlockEncoder;
import io.maxcompute.connector.common.wire.EncodeBuffers;
import io.maxcompute.connector.common.wire.Transcoder;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.route.InlineRows;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/** The rows of one block, encoded and compressed into a spool. */
public final class SpooledBlock implements Block, EncodedRows {
  private static final long MAX_BYTES = 100L << 30;

  private final WireFormat format;
  private final List<Column> columns;
  private final Spool spool;
  private final Spool.Body body;
  private final BlockEncoder encoder;

  SpooledBlock(WireFormat format, List<Column> columns, Spool spool, EncodeBuffers buffers) {
    this.format = format;
    this.columns = columns;
    this.spool = spool;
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
      throw new MaxComputeException("Cannot write over 100 GB into one block. Use more tasks.");
    }
  }

  SpooledBlock finish() {
    try {
      encoder.finish();
      body.close();
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public WireFormat format() {
    return format;
  }

  @Override
  public long rows() {
    return encoder.rowCount();
  }

  /** The compressed size, once the block is finished. */
  @Override
  public long bytes() {
    return body.length();
  }

  @Override
  public InputStream open() {
    return body.open();
  }

  /** Frees a block that {@link BlockBuffer#take} gave. */
  public void release() {
    spool.close();
  }

  @Override
  public void writeTo(OutputStream out, WireFormat wireFormat, Compression compression)
      throws IOException {
    transcode(body.open(), out, wireFormat, compression);
  }

  /** The bytes so far and those to come. The stream ends only once the block is finished. */
  Spool.Body.Reader follow(Duration idleTimeout) {
    return body.follow(idleTimeout);
  }

  /** As {@link #writeTo}, from a stream that {@link #follow} gave. */
  void transcode(
      InputStream spooled, OutputStream out, WireFormat wireFormat, Compression compression)
      throws IOException {
    Transcoder.copy(spooled, format, columns, wireFormat, compression, out);
  }

  /** The finished block as bytes that {@link PackedBlock} takes. */
  public InlineRows inline() {
    try {
      return new InlineRows(format, rows(), body.open().readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
