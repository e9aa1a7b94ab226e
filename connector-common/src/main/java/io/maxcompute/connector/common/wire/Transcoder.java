package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.xerial.snappy.SnappyFramedOutputStream;

/** Turns a body that a {@link BlockEncoder} wrote into the form that a request needs. */
public final class Transcoder {
  private static final int ZLIB_BUFFER_SIZE = 64 << 10;

  private interface Content {
    void writeTo(BlockOutput.Sink sink) throws IOException;
  }

  private Transcoder() {}

  /** Closes neither stream, and writes no trailer after a failure. */
  public static void copy(
      InputStream spooled,
      WireFormat from,
      List<Column> columns,
      WireFormat to,
      Compression compression,
      OutputStream out)
      throws IOException {
    if (from == to && compression == Compression.LZ4) {
      transfer(spooled, out::write);
      return;
    }
    compress(
        compression,
        out,
        sink -> {
          if (from == to) {
            transfer(new Lz4Input(spooled, new DecodeBuffers()), sink);
          } else {
            encodeAgain(List.of(spooled), from, columns, to, sink);
          }
        });
  }

  /** As {@link #copy}, making one body of the rows of several. */
  public static void merge(
      List<InputStream> spooled,
      WireFormat from,
      List<Column> columns,
      WireFormat to,
      Compression compression,
      OutputStream out)
      throws IOException {
    compress(compression, out, sink -> encodeAgain(spooled, from, columns, to, sink));
  }

  private static void compress(Compression compression, OutputStream out, Content content)
      throws IOException {
    switch (compression) {
      case LZ4 -> {
        Lz4Output frame = new Lz4Output(out, new EncodeBuffers());
        content.writeTo(frame);
        frame.finish();
      }
      case ZLIB -> {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try {
          DeflaterOutputStream zlib = new DeflaterOutputStream(out, deflater, ZLIB_BUFFER_SIZE);
          content.writeTo(zlib::write);
          zlib.finish();
        } finally {
          deflater.end();
        }
      }
      case SNAPPY -> {
        // Closing returns its direct buffers to their pool. The format has no trailer.
        try (OutputStream snappy = new SnappyFramedOutputStream(new NonClosingStream(out))) {
          content.writeTo(snappy::write);
        }
      }
      case NONE -> content.writeTo(out::write);
    }
  }

  private static void encodeAgain(
      List<InputStream> spooled,
      WireFormat from,
      List<Column> columns,
      WireFormat to,
      BlockOutput.Sink sink)
      throws IOException {
    DecodeBuffers scratch = new DecodeBuffers();
    EncodeBuffers buffers = new EncodeBuffers();
    BlockOutput blocks = new BlockOutput(buffers, sink);
    FormatEncoder encoder = FormatEncoder.of(to, columns, blocks, buffers);
    Batch batch = new Batch(columns);
    for (InputStream body : spooled) {
      BatchDecoder decoder =
          BatchDecoder.open(from, from.contentEncoding(Compression.LZ4), body, columns, scratch);
      while (decoder.next(batch)) {
        encoder.write(batch);
      }
    }
    encoder.finish();
    blocks.flush();
  }

  private static void transfer(InputStream in, BlockOutput.Sink sink) throws IOException {
    byte[] buffer = new byte[64 << 10];
    for (int read; (read = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
      sink.write(buffer, 0, read);
    }
  }

  private static final class NonClosingStream extends FilterOutputStream {
    NonClosingStream(OutputStream out) {
      super(out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void close() {}
  }
}
