package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.type.Column;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Decodes one response body into batches. */
public interface BatchDecoder extends Closeable {
  static BatchDecoder open(
      WireFormat format, @Nullable String contentEncoding, InputStream in, List<Column> columns)
      throws IOException {
    return open(format, contentEncoding, in, columns, new DecodeBuffers());
  }

  /** Reads nothing yet. The decoder uses {@code buffers} until it is closed; batches never do. */
  static BatchDecoder open(
      WireFormat format,
      @Nullable String contentEncoding,
      InputStream in,
      List<Column> columns,
      DecodeBuffers buffers)
      throws IOException {
    format.requireCarries(columns);
    InputStream plain = decompress(contentEncoding, in, buffers);
    return format == WireFormat.ARROW
        ? new ArrowDecoder(plain, buffers)
        : new RecordDecoder(plain, buffers);
  }

  /**
   * Refills a batch of this decoder's columns with at least one row, all checked as far as the
   * format allows. Returns false, leaving it empty, only at the stream's verified end.
   *
   * @throws CorruptStreamException if the bytes are wrong or end early; a failure of the underlying
   *     stream is thrown as it is. After either, the batch is empty and the decoder is of no use.
   */
  boolean next(Batch into) throws IOException;

  /** Closes the underlying stream too. */
  @Override
  void close() throws IOException;

  private static InputStream decompress(
      @Nullable String encoding, InputStream in, DecodeBuffers buffers)
      throws CorruptStreamException {
    return switch (encoding == null ? "" : encoding.strip().toLowerCase(Locale.ROOT)) {
      case "", "identity" -> in;
      case "x-lz4-frame", "x-odps-lz4-frame" -> new Lz4Input(in, buffers);
      case "x-snappy-framed" -> new SnappyInput(in, buffers);
      case "deflate" -> new ZlibInput(in);
      default ->
          throw new CorruptStreamException(
              "its content encoding '" + encoding + "' is not supported");
    };
  }
}
