package io.maxcompute.connector.common.wire;

import java.io.InputStream;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a whole request or response body is compressed. */
public enum Compression {
  LZ4,
  ZLIB,
  SNAPPY,
  NONE;

  /** The HTTP content encoding, or null for none. */
  public @Nullable String encoding(WireFormat format) {
    return switch (this) {
      case LZ4 -> format == WireFormat.ARROW ? "x-odps-lz4-frame" : "x-lz4-frame";
      case ZLIB -> "deflate";
      case SNAPPY -> "x-snappy-framed";
      case NONE -> null;
    };
  }

  static InputStream decompress(@Nullable String encoding, InputStream in, DecodeBuffers buffers)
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
