package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.format.RowPrinter;
import io.maxcompute.connector.cli.format.TextBuffer;
import io.maxcompute.connector.common.batch.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * Prints rows, and passes them on in chunks that end on a row. Only one huge row can exceed the
 * size.
 */
final class Chunker {
  private final RowPrinter printer;
  private final Encoding encoding;
  private final Output output;
  private final TextBuffer text = new TextBuffer();
  private final Consumer<String> notices;
  private long rows;
  private int lastRowStart;

  /** {@code notices} hears, perhaps often, of rows that an upload takes only with a flag. */
  Chunker(RowPrinter printer, Encoding encoding, Output output, Consumer<String> notices) {
    this.notices = notices;
    this.printer = printer;
    this.encoding = encoding;
    this.output = output;
  }

  void add(Batch batch) throws IOException {
    for (int row = 0; row < batch.rowCount(); row++) {
      int before = text.size();
      printer.print(batch, row, text);
      boolean full = text.size() > Export.CHUNK_BYTES;
      if (full) {
        pass(before);
      }
      lastRowStart = full ? 0 : before;
      rows++;
    }
  }

  void flush() throws IOException {
    pass(text.size());
  }

  private void pass(int length) throws IOException {
    if (rows > 0) {
      if (printer.printedEmptyRow()) {
        notices.accept(
            "Some rows hold no value, and look like blank lines. To load them back, give 'upload' the flag --skip-empty false.");
      }
      // Any chunk may be the last of its file, so each one's last row is checked.
      printer.footerNotice(text, lastRowStart, length).ifPresent(notices);
      ByteBuffer converted = encoding.convert(text.bytes(), length);
      output.write(converted.array(), converted.limit(), rows);
      text.drop(length);
      rows = 0;
    }
  }
}
