package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.format.RowPrinter;
import io.maxcompute.connector.cli.format.TextBuffer;
import io.maxcompute.connector.common.batch.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Prints rows, and passes them on in chunks that end on a row. Only one huge row can exceed the
 * size.
 */
final class Chunker {
  private final RowPrinter printer;
  private final Encoding encoding;
  private final Output output;
  private final TextBuffer text = new TextBuffer();
  private long rows;

  Chunker(RowPrinter printer, Encoding encoding, Output output) {
    this.printer = printer;
    this.encoding = encoding;
    this.output = output;
  }

  void add(Batch batch) throws IOException {
    for (int row = 0; row < batch.rowCount(); row++) {
      int before = text.size();
      printer.print(batch, row, text);
      if (text.size() > Export.CHUNK_BYTES) {
        pass(before);
      }
      rows++;
    }
  }

  void flush() throws IOException {
    pass(text.size());
  }

  private void pass(int length) throws IOException {
    if (rows > 0) {
      ByteBuffer converted = encoding.convert(text.bytes(), length);
      output.write(converted.array(), converted.limit(), rows);
      text.drop(length);
      rows = 0;
    }
  }
}
