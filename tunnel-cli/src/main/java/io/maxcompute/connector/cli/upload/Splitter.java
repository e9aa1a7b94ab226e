package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.format.FileLayout;
import io.maxcompute.connector.cli.format.Following;
import io.maxcompute.connector.cli.format.Footers;
import io.maxcompute.connector.cli.format.LayoutDetector;
import io.maxcompute.connector.cli.format.RecordReader;
import io.maxcompute.connector.common.table.Columns;
import java.io.EOFException;
import java.io.IOException;

/**
 * Cuts the inputs into blocks, the same way every time. It reads them from the start, because only
 * that tells a line break inside quotes from the end of a record.
 */
final class Splitter {
  /** Takes over each block, and must close it. */
  interface Receiver {
    /** False to stop the splitting. */
    boolean accept(Block block) throws IOException;
  }

  private final LoadContext load;
  private final long blockBytes;
  private final Receiver receiver;
  private Block block;
  private long copied;
  private long total;
  private boolean stopped;

  private Splitter(LoadContext load, long blockBytes, Receiver receiver) {
    this.load = load;
    this.blockBytes = blockBytes;
    this.receiver = receiver;
    block = new Block(0, load.run().host().temporaryDirectory());
  }

  /** Returns the number of blocks. */
  static int split(LoadContext load, long blockBytes, Receiver receiver) throws IOException {
    Splitter splitter = new Splitter(load, blockBytes, receiver);
    try {
      for (Inputs.Input input : load.inputs().files()) {
        if (!splitter.stopped) {
          splitter.split(input);
        }
      }
      if (!splitter.block.pieces.isEmpty()) {
        splitter.handOver();
      }
      return splitter.block.index;
    } finally {
      splitter.block.close();
    }
  }

  private void split(Inputs.Input input) {
    try (TextSource source =
        TextSource.open(input, load.run().host().in(), load.options().format().charset())) {
      ColumnarFiles.refuse(input, source.head());
      load.options().format().checkCarries(load.columns(), source.charset());
      LayoutDetector detector =
          new LayoutDetector(
              source.start(input.name()),
              load.options().dialect(),
              Columns.concat(load.columns(), load.spec().dynamicColumns()),
              load.folderValues(input).byColumn(),
              load.options().fileRules(),
              load::notice);
      RecordReader records = new RecordReader(source.text(), detector.dialect(), input.name(), 1);
      FileLayout layout = detector.read(records);
      Footers footers = new Footers(layout, load.options().rules());
      boolean copies = source.fileOffset() < 0;
      for (boolean more = true; more && !stopped; ) {
        long start = records.offset();
        long firstLine = records.nextLine();
        more = advance(records, start + blockBytes - total % blockBytes, copies);
        long length = records.offset() - start;
        long from = copies ? copied : source.fileOffset() + start;
        if (length > 0) {
          block.pieces.add(
              new Block.Piece(
                  input.name(),
                  copies ? null : input.path(),
                  from,
                  from + length,
                  firstLine,
                  layout,
                  more ? footers.after(records) : Following.END));
          total += length;
          copied += copies ? length : 0;
        }
        if (more) {
          handOver();
        }
      }
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot read %s: %s."
              .formatted(
                  input.name(),
                  e instanceof EOFException
                      ? "its gzip data ends too early"
                      : e.toString().replaceFirst("\\.$", "")));
    }
  }

  /** Skips the records that start before {@code end}. False if the input ends first. */
  private boolean advance(RecordReader records, long end, boolean copies) throws IOException {
    for (int count = 0; records.offset() < end; count++) {
      long start = records.offset();
      if (!records.skip()) {
        return false;
      }
      block.longestRecord = Math.max(block.longestRecord, records.offset() - start);
      if (copies) {
        records.copyTo(block.copying(), false);
      }
      if (count % 4096 == 0) {
        load.run().checkCancelled();
      }
    }
    return true;
  }

  private void handOver() throws IOException {
    Block full = block;
    block = new Block(full.index + 1, load.run().host().temporaryDirectory());
    copied = 0;
    stopped = !receiver.accept(full);
  }
}
