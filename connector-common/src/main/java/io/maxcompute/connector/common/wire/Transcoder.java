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
    switch (compression) {
      case LZ4 -> {
        Lz4Output frame = new Lz4Output(out, new EncodeBuffers());
        convert(spooled, from, columns, to, frame);
        frame.finish();
      }
      case ZLIB -> {
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try {
          DeflaterOutputStream zlib = new DeflaterOutputStream(out, deflater, ZLIB_BUFFER_SIZE);
          convert(spooled, from, columns, to, zlib::write);
          zlib.finish();
        } finally {
          deflater.end();
        }
      }
      case SNAPPY -> {
        // Closing returns its direct buffers to their pool. The format has no trailer.
        try (OutputStream snappy = new SnappyFramedOutputStream(new NonClosingStream(out))) {
          convert(spooled, from, columns, to, snappy::write);
        }
      }
      case NONE -> convert(spooled, from, columns, to, out::write);
    }
  }

  private static void convert(
      InputStream spooled,
      WireFormat from,
      List<Column> columns,
      WireFormat to,
      BlockOutput.Sink sink)
      throws IOException {
    if (from == to) {
      transfer(new Lz4Input(spooled, new DecodeBuffers()), sink);
      return;
    }
    BatchDecoder decoder =
        BatchDecoder.open(from, from.contentEncoding(Compression.LZ4), spooled, columns);
    EncodeBuffers buffers = new EncodeBuffers();
    BlockOutput blocks = new BlockOutput(buffers, sink);
    FormatEncoder encoder = FormatEncoder.of(to, columns, blocks, buffers);
    Batch batch = new Batch(columns);
    while (decoder.next(batch)) {
      encoder.write(batch);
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
