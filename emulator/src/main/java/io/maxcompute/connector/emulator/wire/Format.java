package io.maxcompute.connector.emulator.wire;

import io.maxcompute.connector.emulator.data.BadValueException;
import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** One of Tunnel's two encodings of rows. */
public enum Format {
  RECORD,
  ARROW;

  /** A query's result has its timestamps in Arrow as seconds and nanoseconds. */
  public RowWriter writer(OutputStream out, Codec codec, boolean isResult) throws IOException {
    OutputStream compressed = codec.compress(out);
    return this == RECORD
        ? new RecordWriter(compressed)
        : new ArrowWriter(new ChunkedOutput(compressed), isResult);
  }

  /** Decodes a whole body, checking its structure and its checksums. */
  public void read(List<byte[]> body, Codec codec, List<Field> fields, Consumer<Batch> sink) {
    List<InputStream> chunks = body.stream().<InputStream>map(ByteArrayInputStream::new).toList();
    try (InputStream in =
        codec.decompress(new SequenceInputStream(Collections.enumeration(chunks)))) {
      if (this == RECORD) {
        new RecordReader(in, fields, sink).readAll();
      } else {
        new ArrowReader(in, fields).readAll(sink);
      }
    } catch (BadValueException | ServiceError e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // The decompressors and FlatBuffers report damage with unchecked exceptions too.
      throw new ServiceError(400, "MalformedDataStream", "Cannot decode the body: " + e);
    }
  }

  static ServiceError corrupted(String what) {
    return new ServiceError(400, "CorruptedDataStream", "Wrong " + what);
  }
}
