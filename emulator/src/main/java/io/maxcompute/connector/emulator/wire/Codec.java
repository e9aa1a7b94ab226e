package io.maxcompute.connector.emulator.wire;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import io.maxcompute.connector.emulator.data.Bytes;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4Factory;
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
    return accepted(encodings, Stream.of(values()).filter(codec -> codec.wraps(format)).toList());
  }

  public static Codec accepted(String encodings, List<Codec> allowed) {
    for (String encoding : encodings.split(",", -1)) {
      for (Codec codec : allowed) {
        if (codec.header.equals(encoding.strip())) {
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

  /** One small frame of LZ4 or zstd, without the buffers that a stream would take. */
  byte[] frame(byte[] bytes, int offset, int length) throws IOException {
    return this == ZSTD ? Zstd.frame(bytes, offset, length) : Lz4.frame(bytes, offset, length);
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
    private static final int BLOCK_BYTES = 64 << 10;

    /** Independent blocks of 64 KB, and no checksum that would help a client. */
    private static final byte[] FRAME_HEADER = HexFormat.of().parseHex("04224d18604082");

    static byte[] frame(byte[] bytes, int offset, int length) {
      Bytes frame = new Bytes();
      frame.add(FRAME_HEADER, 0, FRAME_HEADER.length);
      for (int done = 0; done < length; done += BLOCK_BYTES) {
        int size = Math.min(BLOCK_BYTES, length - done);
        byte[] block =
            LZ4Factory.fastestInstance().fastCompressor().compress(bytes, offset + done, size);
        if (block.length < size) {
          frame.addInt(block.length);
          frame.add(block, 0, block.length);
        } else {
          frame.addInt(size | Integer.MIN_VALUE);
          frame.add(bytes, offset + done, size);
        }
      }
      frame.addInt(0);
      return Arrays.copyOf(frame.array(), frame.size());
    }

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
    static byte[] frame(byte[] bytes, int offset, int length) throws IOException {
      ByteArrayOutputStream frame = new ByteArrayOutputStream();
      try (OutputStream out = compress(frame)) {
        out.write(bytes, offset, length);
      }
      return frame.toByteArray();
    }

    static InputStream decompress(InputStream in) throws IOException {
      return new ZstdInputStream(in);
    }

    static OutputStream compress(OutputStream out) throws IOException {
      return new ZstdOutputStream(out, 1);
    }
  }
}
