package io.maxcompute.connector.emulator.wire;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.xerial.snappy.SnappyFramedInputStream;
import org.xerial.snappy.SnappyFramedOutputStream;

/** The compression of a whole body. */
public enum Codec {
  NONE(""),
  ZLIB("deflate"),
  SNAPPY("x-snappy-framed"),
  LZ4("x-lz4-frame"),
  ZSTD("zstd"),
  ARROW_LZ4("x-odps-lz4-frame");

  private final String header;

  Codec(String header) {
    this.header = header;
  }

  /** The codec of an upload. */
  public static Codec ofContent(String encoding, Format format) {
    for (Codec codec : values()) {
      if (codec.header.equals(encoding) && codec.wraps(format)) {
        return codec;
      }
    }
    throw ServiceError.invalid("The encoding '" + encoding + "' cannot wrap the format " + format);
  }

  /** The first codec that a download accepts and its format allows. */
  public static Codec accepted(String encodings, Format format) {
    for (String encoding : encodings.split(",", -1)) {
      for (Codec codec : values()) {
        if (codec.header.equals(encoding.strip()) && codec.wraps(format)) {
          return codec;
        }
      }
    }
    return NONE;
  }

  public String header() {
    return header;
  }

  InputStream decompress(InputStream in) throws IOException {
    return switch (this) {
      case NONE -> in;
      case ZLIB -> new InflaterInputStream(in);
      case SNAPPY -> Snappy.decompress(in);
      case LZ4, ARROW_LZ4 -> Lz4.decompress(in);
      case ZSTD -> Zstd.decompress(in);
    };
  }

  OutputStream compress(OutputStream out) throws IOException {
    return switch (this) {
      case NONE -> out;
      case ZLIB ->
          new DeflaterOutputStream(out, new Deflater(Deflater.BEST_SPEED), 1 << 16, true) {
            @Override
            public void close() throws IOException {
              super.close();
              def.end();
            }
          };
      case SNAPPY -> Snappy.compress(out);
      case LZ4, ARROW_LZ4 -> Lz4.compress(out);
      case ZSTD -> Zstd.compress(out);
    };
  }

  private boolean wraps(Format format) {
    return switch (this) {
      case NONE, ZLIB, SNAPPY -> true;
      case LZ4, ZSTD -> format == Format.RECORD;
      case ARROW_LZ4 -> format == Format.ARROW;
    };
  }

  // A class for each library, so that a host may exclude the ones that it does not use.
  private static final class Snappy {
    static InputStream decompress(InputStream in) throws IOException {
      return new SnappyFramedInputStream(in);
    }

    static OutputStream compress(OutputStream out) throws IOException {
      return new SnappyFramedOutputStream(out);
    }
  }

  private static final class Lz4 {
    static InputStream decompress(InputStream in) throws IOException {
      byte[] head = in.readNBytes(LinkedLz4Input.HEAD_BYTES);
      InputStream whole = new SequenceInputStream(new ByteArrayInputStream(head), in);
      return LinkedLz4Input.isLinked(head)
          ? new LinkedLz4Input(whole)
          : new LZ4FrameInputStream(whole);
    }

    static OutputStream compress(OutputStream out) throws IOException {
      return new LZ4FrameOutputStream(out, LZ4FrameOutputStream.BLOCKSIZE.SIZE_256KB);
    }
  }

  private static final class Zstd {
    static InputStream decompress(InputStream in) throws IOException {
      return new ZstdInputStream(in);
    }

    static OutputStream compress(OutputStream out) throws IOException {
      return new ZstdOutputStream(out, 1);
    }
  }
}
